// Command errand-plugin-fileio offers read_file, list_directory, write_file, edit_file and apply_patch.
package main

import "github.com/errand/errand/plugins/fileio"

func main() { fileio.Main() }
