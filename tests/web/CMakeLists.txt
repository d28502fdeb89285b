crosscheck_tests(web LINKS client)

# The reader's own tests are in web/tests. They start devnets and a browser.
add_custom_target(web_test_tools ALL)
add_dependencies(web_test_tools web_tools)
add_test(NAME Reader COMMAND ${PROJECT_SOURCE_DIR}/web/node_modules/.bin/playwright test --project=tests
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
set_tests_properties(Reader PROPERTIES RUN_SERIAL ON TIMEOUT 900
                     ENVIRONMENT CROSSCHECK_PROGRAM=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/crosscheck)
