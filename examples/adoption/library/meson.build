# meson setup build -Dprofiling=enabled && meson compile -C build
project('integrate', 'c', default_options: ['buildtype=debugoptimized'])

profiling = dependency('limbtrace', required: get_option('profiling'))
if profiling.found()
  profiling = declare_dependency(compile_args: '-finstrument-functions', dependencies: profiling)
endif

integrate = library('integrate', 'integrate.c', dependencies: profiling)
executable('area', 'area.c', link_with: integrate, dependencies: profiling)
