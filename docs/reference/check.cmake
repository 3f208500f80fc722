# Finds what Doxygen does not warn of: a concept or an enumerator without a comment, and a name that is in no group.
# XML is the folder with Doxygen's XML output.
cmake_minimum_required(VERSION 3.22)

# Reports the first capture of each match of `pattern` in `text`.
function(report text pattern problem)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "\\1")
  list(REMOVE_DUPLICATES matches)
  foreach(name IN LISTS matches)
    message(SEND_ERROR "${name} ${problem}")
  endforeach()
endfunction()

# Joins the files that match `glob`. Semicolons would split a match, since CMake takes them for list separators.
function(read_files glob result)
  file(GLOB files ${XML}/${glob})
  set(all "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    string(APPEND all "${text}")
  endforeach()
  string(REPLACE ";" "" all "${all}")
  set(${result} "${all}" PARENT_SCOPE)
endfunction()

set(no_comment "<briefdescription>[ \n]*</briefdescription>")
set(no_group "is in no group. Put it between the markers @addtogroup and @} of its header.")

file(GLOB concepts RELATIVE ${XML} ${XML}/concept*.xml)
foreach(concept IN LISTS concepts)
  read_files(${concept} text)
  report("${text}" "<compoundname>([^<]*)</compoundname>.*${no_comment}" "has no comment.")
endforeach()

read_files(*.xml everything)
report("${everything}" "<enumvalue [^>]*>[ \n]*<name>([^<]*)</name>[ \n]*(<initializer>[^\n]*[ \n]*)?${no_comment}"
       "has no comment.")

read_files(index.xml index)
report("${index}" "<member refid=\"namespace[^>]*><name>([^<]*)</name>" "${no_group}")

read_files(group__*.xml groups)
string(REGEX MATCHALL "kind=\"(class|struct)\"><name>hexfree::(petsc::)?[A-Za-z0-9_]*<" classes "${index}")
foreach(class IN LISTS classes)
  string(REGEX MATCH "hexfree::[^<]*" name "${class}")
  if(NOT groups MATCHES ">${name}</innerclass>")
    message(SEND_ERROR "${name} ${no_group}")
  endif()
endforeach()
