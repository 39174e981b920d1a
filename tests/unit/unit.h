/* The main function of a CUnit program:  UNIT_MAIN(UNIT_TEST(test_one), UNIT_TEST(test_two)) */
#ifndef TESTS_UNIT_UNIT_H
#define TESTS_UNIT_UNIT_H

#include <CUnit/Basic.h>

#define UNIT_TEST(function) ((CU_TestInfo){#function, function})

#define UNIT_MAIN(...)                                                                    \
    int main(void)                                                                        \
    {                                                                                     \
        return run_unit_tests(__FILE__, (CU_TestInfo[]){__VA_ARGS__, CU_TEST_INFO_NULL}); \
    }

static inline int run_unit_tests(const char *name, CU_TestInfo *tests)
{
    CU_SuiteInfo suites[] = {{.pName = name, .pTests = tests}, CU_SUITE_INFO_NULL};

    if (CU_initialize_registry() != CUE_SUCCESS || CU_register_suites(suites) != CUE_SUCCESS)
        return 1;
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();

    int failed = CU_get_number_of_failures() != 0 || CU_get_number_of_asserts() == 0;

    CU_cleanup_registry();
    return failed;
}

#endif
