// Command errand-plugin-fileio offers read_file, list_directory, write_file and edit_file.
package main

import "github.com/errand/errand/plugins/fileio"

func main() { fileio.Main() }
