#pragma once

// For a struct of a vendor's functions, which are found at run time by the `find_symbol` of its namespace.

#define RILL_DECLARE_FUNCTION(name) decltype(&::name) name = nullptr;
#define RILL_SYMBOL_NAME(name) #name
#define RILL_FIND_FUNCTION(name) name = reinterpret_cast<decltype(name)>(find_symbol(library, RILL_SYMBOL_NAME(name)));
