check_PROGRAMS += tests/views/make_profile
tests_views_make_profile_CPPFLAGS = $(CLI_CPPFLAGS)
tests_views_make_profile_LDADD = $(CLI_LDADD)
