package io.headrace.kit.expression;

/** What an expression is evaluated for, which decides the functions that it may call. */
public enum Subject {
    /** A record, and nothing more. */
    RECORD(""),
    /** A field that is being set, of which {@code field:field()} gives the name. */
    NEW_FIELD("fields of an expression stage, where, value, name and path of a map stage, and where of a remove stage."
            + " Write the field's name instead."),
    /** A field that a stage visits, which the {@code f:} functions and {@code field:field()} read. */
    FIELD("where, value, name and path of a map stage, and where of a remove stage."
            + " Read a field with record:value('/name') instead."),
    /** The {@code fields} that a {@code map} stage sends to one path. */
    GROUP("aggregate of a map stage. Read a field with record:value('/name') instead.");

    /** The settings that have this subject, and what to write in any other. */
    final String placesAndFix;

    Subject(String placesAndFix) {
        this.placesAndFix = placesAndFix;
    }

    boolean provides(Subject needed) {
        return needed == this || needed == RECORD || (needed == NEW_FIELD && this == FIELD);
    }
}
