package io.headrace.plugins.jdbc.mysql;

/** A place in the binary log. */
record BinlogPosition(String file, long offset) {
    /** A number that is larger for a later place in the log. */
    long order() {
        return Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << Integer.SIZE | offset;
    }

    @Override
    public String toString() {
        return file + ":" + offset;
    }
}
