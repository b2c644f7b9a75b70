# Writes a file as string literals that the compiler joins. MSVC allows each 16 KB.
file(READ ${INPUT} text)
string(LENGTH "${text}" length)
file(WRITE ${OUTPUT} "")
foreach(start RANGE 0 ${length} 16000)
  string(SUBSTRING "${text}" ${start} 16000 part)
  file(APPEND ${OUTPUT} "R\"embedded(${part})embedded\"\n")
endforeach()
