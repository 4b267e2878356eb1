# Run with -P. Puts the report's style and scripts into its HTML, and writes that as C++ to OUTPUT.

# In this order, since they share one scope.
set(scripts common download findings bundles map dependences scatter graph rules data sizes main)

file(READ ${PAGE}/page.html page)
file(READ ${PAGE}/page.css style)
set(script "")
foreach(name IN LISTS scripts)
  file(READ ${PAGE}/${name}.js part)
  string(APPEND script "\n${part}")
endforeach()
string(REPLACE "/* style */" "${style}" page "${page}")
string(REPLACE "/* script */" "${script}" page "${page}")

file(WRITE ${OUTPUT} "#include \"analyses/report/page.hpp\"

std::string_view tallyset::report::page() { return R\"page(${page})page\"; }
")
