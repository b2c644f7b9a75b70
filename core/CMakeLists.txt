# All that a plugin needs.
add_library(locum_headers INTERFACE)
add_library(locum::headers ALIAS locum_headers)
target_include_directories(locum_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/platform/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(locum_headers INTERFACE cxx_std_20)
target_compile_options(locum_headers INTERFACE ${library_options})
set_target_properties(locum_headers PROPERTIES EXPORT_NAME headers)

add_library(locum_internals INTERFACE)
target_include_directories(locum_internals INTERFACE . src)
target_compile_definitions(locum_internals INTERFACE
  LOCUM_VERSION="${PROJECT_VERSION}" LOCUM_BUILDING_LIBRARY)
target_link_libraries(locum_internals INTERFACE
  locum::headers locum_platform Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

# What it takes to host a plugin, in the library or in a worker.
add_library(locum_hosting OBJECT
  src/base/cache.cpp src/base/error.cpp src/arrays/array.cpp src/sessions/local_session.cpp
  src/sessions/plugin_file.cpp src/sessions/session.cpp src/sessions/wire.cpp)
target_link_libraries(locum_hosting PRIVATE locum_internals)
set_target_properties(locum_hosting PROPERTIES LOCUM_ONE_UNIT ON)

add_library(locum_core OBJECT
  src/base/log.cpp src/base/settings.cpp
  src/arrays/packing.cpp
  src/sessions/pipeline.cpp src/sessions/remote_session.cpp src/sessions/worker_link.cpp
  src/sessions/worker_process.cpp
  src/transfer/buffer.cpp src/transfer/transfer.cpp
  src/devices/backend.cpp src/devices/device.cpp src/devices/engine.cpp src/devices/health.cpp
  src/devices/selector.cpp src/devices/speed_model.cpp
  src/dispatch/call.cpp src/dispatch/dispatch.cpp src/dispatch/doctor.cpp src/dispatch/report.cpp
  src/dispatch/report_builder.cpp src/dispatch/route.cpp src/dispatch/runner.cpp
  src/dispatch/lane.cpp src/dispatch/stage_run.cpp src/dispatch/ticket_book.cpp
  src/dispatch/tickets.cpp src/dispatch/together.cpp src/dispatch/users_faults.cpp
  src/resident/history.cpp src/resident/late_spot_check.cpp src/resident/placement.cpp
  src/resident/produce.cpp src/resident/resident.cpp src/resident/value.cpp
  src/resident/views.cpp
  src/api/job.cpp src/api/runtime.cpp src/api/shapes.cpp)
target_link_libraries(locum_core PRIVATE locum_internals locum_spdlog nlohmann_json::nlohmann_json)
set_target_properties(locum_core PROPERTIES LOCUM_ONE_UNIT ON)
target_compile_definitions(locum_core PRIVATE LOCUM_OWN_BACKENDS="${own_backends}")

add_executable(locum_worker src/sessions/backlog.cpp src/sessions/worker_main.cpp
  $<TARGET_OBJECTS:locum_hosting>)
target_link_libraries(locum_worker PRIVATE locum_internals)
locum_add_manifest(locum_worker)
set_target_properties(locum_worker PROPERTIES
  OUTPUT_NAME locum-worker RUNTIME_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# kernels/ adds its sources to this.
add_library(locum SHARED $<TARGET_OBJECTS:locum_hosting> $<TARGET_OBJECTS:locum_core>)
add_library(locum::locum ALIAS locum)
target_include_directories(locum PRIVATE .)
target_link_libraries(locum PUBLIC locum::headers
  PRIVATE locum_platform $<BUILD_INTERFACE:Boost::headers> Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(locum PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
locum_seal(locum ${PROJECT_SOURCE_DIR}/cmake/library.exports)
target_compile_definitions(locum PRIVATE LOCUM_BUILDING_LIBRARY)
add_dependencies(locum locum_worker)

install(TARGETS locum locum_headers EXPORT locum)
install(TARGETS locum_worker DESTINATION ${module_folder})
install(DIRECTORY include/ TYPE INCLUDE)
