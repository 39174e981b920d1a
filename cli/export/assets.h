/* The text of the files in page/, which cli/export/Makefile.inc compiles in. */
#ifndef CLI_EXPORT_ASSETS_H
#define CLI_EXPORT_ASSETS_H

extern const char asset_page_css[];
extern const char asset_page_js[]; /* d3 and its licence, then the report's modules joined into one */
extern const char asset_svg_js[];

#endif
