/* Takes the start of Go's runtime out of the library's constructors, for entry_linux_amd64.c to call. */
SECTIONS {
  .go_start : {
    HIDDEN(go_start_begin = .);
    KEEP(*/go.o(.init_array))
    HIDDEN(go_start_end = .);
  }
} INSERT BEFORE .init_array;
