find_program(NODE_PROGRAM node REQUIRED)
find_program(NPM_PROGRAM npm REQUIRED)

set(web ${CMAKE_CURRENT_SOURCE_DIR})
set(packages ${web}/node_modules/.build-packages)
add_custom_command(OUTPUT ${packages} DEPENDS package-lock.json WORKING_DIRECTORY ${web}
                   COMMENT "Installing the reader's packages"
                   COMMAND ${NPM_PROGRAM} ci --omit=dev --prefer-offline --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch ${packages})

# build.ts names what it read in the dependency file.
set(site_source ${CMAKE_CURRENT_BINARY_DIR}/site_files.cpp)
add_custom_command(OUTPUT ${site_source} DEPENDS ${packages} build.ts tsconfig.json DEPFILE ${site_source}.d
                   WORKING_DIRECTORY ${web} COMMENT "Bundling the reader"
                   COMMAND node_modules/.bin/esbuild build.ts --outfile=generated/build.js --log-level=warning
                   COMMAND ${NODE_PROGRAM} generated/build.js $<TARGET_FILE:protobuf::protoc> ${site_source})
add_library(site_files STATIC ${site_source})
target_include_directories(site_files PRIVATE ${PROJECT_SOURCE_DIR})

# The linters and the test runner, and the generated types that they read.
set(tools ${web}/node_modules/.tool-packages)
add_custom_command(OUTPUT ${tools} DEPENDS ${packages} WORKING_DIRECTORY ${web}
                   COMMENT "Installing the reader's tools"
                   COMMAND ${NPM_PROGRAM} install --include=dev --no-save --prefer-offline --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch ${tools})
add_custom_target(web_tools DEPENDS ${tools})
add_dependencies(web_tools site_files)
