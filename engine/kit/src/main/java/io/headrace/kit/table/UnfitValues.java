package io.headrace.kit.table;

/** What becomes of a value that its column cannot hold. */
public enum UnfitValues {
    FAIL,
    NULLIFY;

    public static final String DOC =
            "Whether a value that its column cannot hold fails its record, or is stored as null.";
}
