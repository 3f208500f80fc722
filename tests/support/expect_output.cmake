# Runs the list COMMAND. It must exit with 0, and print something that matches EXPECTED.
# CTest's own PASS_REGULAR_EXPRESSION would ignore the exit status.
cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND ${COMMAND} RESULT_VARIABLE status OUTPUT_VARIABLE output ECHO_OUTPUT_VARIABLE)
if(NOT status STREQUAL "0")
  message(FATAL_ERROR "The program ended with: ${status}")
elseif(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "The output does not match: ${EXPECTED}")
endif()
