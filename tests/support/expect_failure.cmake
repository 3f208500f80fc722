# Runs the list COMMAND. It must exit with 1 within a minute, and write something that matches EXPECTED to stderr.
cmake_minimum_required(VERSION 3.22)

execute_process(COMMAND ${COMMAND} TIMEOUT 60 RESULT_VARIABLE status ERROR_VARIABLE output ECHO_ERROR_VARIABLE)
if(NOT status STREQUAL "1")
  message(FATAL_ERROR "The program ended with: ${status}")
elseif(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "The output does not match: ${EXPECTED}")
endif()
