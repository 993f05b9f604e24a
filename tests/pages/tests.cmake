# The HTML pages, in Chromium. Debian's Python is the one that has Selenium.
add_test(NAME "pages: in Chromium" COMMAND /usr/bin/python3 -B ${CMAKE_CURRENT_LIST_DIR}/pages_test.py)
set_tests_properties("pages: in Chromium" PROPERTIES ENVIRONMENT "KPNC=$<TARGET_FILE:kpnc>" TIMEOUT 900)
