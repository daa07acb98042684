package io.headrace.kit.files;

import org.jspecify.annotations.Nullable;

/** What is done with a file once it is read. */
public enum After {
    KEEP,
    ARCHIVE,
    DELETE;

    public static final String DOC =
            "What is done with a file once it is read. Left out, it is archive if archiveTo is set, and otherwise keep.";

    public static After of(@Nullable After given, boolean hasArchive) {
        After after = given != null ? given : hasArchive ? ARCHIVE : KEEP;
        if ((after == ARCHIVE) != hasArchive) {
            throw new IllegalArgumentException("after: archive and archiveTo go together. Set both, or neither.");
        }
        return after;
    }

    /** The nth choice, from 1, of a name in an archive. */
    public static String numbered(String name, int copy) {
        int dot = name.indexOf('.') < 0 ? name.length() : name.indexOf('.');
        return copy == 1 ? name : name.substring(0, dot) + "-" + copy + name.substring(dot);
    }
}
