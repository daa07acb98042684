package io.headrace.kit.table;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.record.FlowRecord;
import java.io.IOException;
import java.util.Optional;
import java.util.stream.Stream;

/** The events by which a CDC source tells a replica what happens to a table. Each has the table's attributes. */
public enum Notice {
    /** The table was altered or dropped. With {@code exact}, the members say all that a copy must do. */
    DDL("ddl"),
    /** The log cannot tell what happened to the table. With {@code reloads}, a load will follow. */
    STALE("table-stale"),
    /** The table is followed with no load. */
    KNOWN("table-known"),
    /** A load begins. */
    STARTED("table-started"),
    /** The load's rows, and the changes that were made during it, have all been sent. */
    READY("table-ready"),
    /** A foreign key changed rows of the table, which the log leaves out. */
    CASCADE("cascade");

    public final String type;

    Notice(String type) {
        this.type = type;
    }

    public static Optional<Notice> of(String type) {
        return Stream.of(values()).filter(notice -> notice.type.equals(type)).findFirst();
    }

    /** A notice's members. */
    public static StoredDocument fieldsOf(FlowRecord notice) throws IOException {
        return new StoredDocument(
                "The notice at sequence " + notice.seq(),
                Documents.read(notice.fields().json().toString()));
    }

    /** The command that loads a table again, for a message. */
    public static String reloadCommand(Object table) {
        return "'headrace table reload " + table + "'";
    }
}
