limbtrace-pgo 1
unit 1 75000
function apply_step 0c7a16f8b9642643 0
  block 0 0 0 2=2000
  block 1 0 0
  block 2 b418d9c7 b12c0afa 3=2000 ~1=0
  block 3 b12c0afa b12c0afa 1=2000
  targets 2000 ^negate=2000
  first-run 13
function copy_some 7db3b66d6af13862 0
  block 0 0 0 2=2000
  block 1 0 0
  block 2 2a07295 127bdbbe 1=2000
  values 2000 24=1875 100=125
  average 57500 2000
  alignment 32
  first-run 10
function guarded d57b584663ada76c 0
  block 0 0 0 2=2000 ~3=0
  block 1 0 0
  block 2 d7ae9533 10c113f6 4=2040 ~1=-40
  block 3 0 0
  block 4 10c113f6 10c113f6 7=40 5=2000
  block 5 53fa3fcb 53fa3fcb 6=1960 ~1=40
  block 6 837263f0 837263f0 7=1960 ~1=0
  block 7 0 0 1=2000
  first-run 11
function interpret c5052811d1e5a927 0
  block 0 0 0 2=1
  block 1 0 0
  block 2 3f323c61 139103ba 16=1 3=0
  block 3 139103ba 139103ba ~1=0
  block 4 23bc8f94 23bc8f94 11=75000 5=6250 7=6250 9=12500
  block 5 e3db624 7c4d0f18 6=6250 ~1=0
  block 6 ada7c380 27d88dfd 12=6250
  block 7 c61d033e 29ae0b9 8=6250 ~1=0
  block 8 9ad3235f 27d88dfd 12=6250
  block 9 c35e2a76 39fa300b 10=12500 ~1=0
  block 10 78667d95 27d88dfd 12=12500
  block 11 d2119c31 f68475d6 12=75000
  block 12 18a2944c 18a2944c 13=100 15=99900
  block 13 4969820e 4969820e 14=100 ~1=0
  block 14 4969820e 4969820e 15=100
  block 15 dc3245a2 72a0fe0 16=100000
  block 16 72a0fe0 72a0fe0 4=100000 17=1
  block 17 197aace7 197aace7 1=1
  interval 10646 5794 83560 0
  power-of-two 100000 0
  values 100000 65521=100000
  targets 12500 twice=10937 square=1563
  first-run 2
function never_called 2d32e47e692319d3 0
listing inner 5ca1ab1e 0=1 1=2 3=3
listing outer c0ffee 0=a 2=b 4=c
entries 7 outer c0ffee 0.0
samples 120 outer c0ffee 2.0
calls 90 odd%20name outer c0ffee 2.0
samples 30 outer c0ffee 4.1 inner 5ca1ab1e 1.0
end
