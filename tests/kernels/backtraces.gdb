# Steps through the first call of each kernel that the program makes, and prints a backtrace at each step.
set debuginfod enabled off
set print frame-arguments none
set suppress-cli-notifications on
start
rbreak ^__gmpn_[a-z_0-9]*__\(adx\|avx2\|ifma\|x86_64\)$
enable delete 2-$bpnum
continue
while $_isvoid($_exitcode)
  up-silently
  set $caller_sp = $sp
  down-silently
  set $steps = 0
  while $sp < $caller_sp && $steps++ < 50
    backtrace
    nexti
  end
  continue
end
