# The end-to-end tests use an installed copy, as users do. TESTS_ARGS goes to pytest.
STAGE = $(abs_builddir)/stage
TESTS_ARGS = -n auto -m 'not slow'

.PHONY: stage
stage: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) -s install DESTDIR='$(STAGE)' >stage.log 2>&1 || { cat stage.log; exit 1; }

check-local: stage
	@test -z "$(TESTS_LACK)" || { echo "The tests need $(TESTS_LACK). Run ./dev deps, then configure again." >&2; exit 1; }
	cd $(srcdir) && TEST_BUILD_DIR='$(abs_builddir)' TEST_BIN_DIR='$(STAGE)$(bindir)' \
	    TEST_LIB_DIR='$(STAGE)$(libdir)' TEST_PREFIX='$(STAGE)$(prefix)' $(PYTHON) -B -m pytest -q $(TESTS_ARGS)

clean-local:
	rm -rf '$(STAGE)' stage.log
