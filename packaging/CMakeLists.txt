include(GNUInstallDirs)

install(TARGETS crosscheck)

set(shared ${CMAKE_INSTALL_DATADIR}/crosscheck)
install(DIRECTORY ../config/ DESTINATION ${shared}/presets)
install(DIRECTORY ../proto/ DESTINATION ${shared}/proto FILES_MATCHING PATTERN *.proto)
install(FILES alerts.yml DESTINATION ${shared})
install(FILES ../README.md ../CONTRIBUTING.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# The prefix may be chosen as late as `cmake --install --prefix`, and the unit must name the program by its path.
install(CODE "
  set(bin_folder ${CMAKE_INSTALL_BINDIR})
  cmake_path(ABSOLUTE_PATH bin_folder BASE_DIRECTORY \${CMAKE_INSTALL_PREFIX})
  configure_file([[${CMAKE_CURRENT_SOURCE_DIR}/crosscheck.service.in]]
                 [[${CMAKE_CURRENT_BINARY_DIR}/crosscheck.service]] @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/crosscheck.service DESTINATION lib/systemd/system)
install(FILES crosscheck.sysusers DESTINATION lib/sysusers.d RENAME crosscheck.conf)

# install_output(FILE FOLDER ARGS...): what `crosscheck ARGS` prints.
function(install_output name folder)
  set(file ${CMAKE_CURRENT_BINARY_DIR}/${name})
  list(JOIN ARGN " " arguments)
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:crosscheck>]] ${arguments} OUTPUT_FILE [[${file}]]
                                COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${file} DESTINATION ${folder})
endfunction()
install_output(crosscheck.1 ${CMAKE_INSTALL_MANDIR}/man1 man)
install_output(crosscheck ${CMAKE_INSTALL_DATADIR}/bash-completion/completions completion bash)
install_output(_crosscheck ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions completion zsh)
install_output(crosscheck.fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d completion fish)
