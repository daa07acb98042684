package io.headrace.engine.record;

/** What a record's bytes are. Each code is stored in the journal, so it never changes. */
public enum PayloadKind {
    /** JSON text on one line, as received. */
    JSON(0),
    /** JSON text with line breaks between its tokens, as received. */
    JSON_MULTILINE(1),
    /** A line of UTF-8 text, which reads as {@code {"text": ...}}. */
    TEXT(2),
    /** Any bytes, which read as {@code {"bytes": <Base64>}}. */
    BYTES(3);

    private static final PayloadKind[] BY_CODE = values();

    private final int code;

    PayloadKind(int code) {
        this.code = code;
    }

    public int code() {
        return code;
    }

    public static PayloadKind of(int code) {
        return BY_CODE[code];
    }
}
