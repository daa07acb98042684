package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Column;
import io.headrace.plugins.jdbc.Database;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets a copy's sequences to its source's, so that an application can go on inserting there after a cutover. */
final class Sequences {
    /** The sequence that fills a column, as an identity or through its default. */
    private static final String OF_COLUMN = """
            SELECT coalesce(pg_get_serial_sequence(?, attname), (SELECT min(refobjid::regclass::text) FROM pg_attrdef d
              JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid JOIN pg_sequence ON seqrelid = refobjid WHERE adrelid = attrelid AND adnum = attnum))
            FROM pg_attribute WHERE attrelid = ?::regclass AND attname = ?""";

    private static final String NEEDS_DRIFT = "the copy has none for it. Create one, or set drift: true.";

    private final TargetSession session;
    private final SqlSession sql;

    Sequences(TargetSession session) {
        this.session = session;
        this.sql = session.sql;
    }

    /** {@code tables} is null for sequences that fill no column. */
    List<String> carry(@Nullable Set<TableName> tables, List<StoredDocument> sequences) throws SQLException {
        List<String> lines = new ArrayList<>();
        for (StoredDocument sequence : session.keepsHistory() ? List.<StoredDocument>of() : sequences) {
            if (tables == null && sql.vendor == Vendor.POSTGRESQL) {
                lines.add(
                        line(TableName.from(sequence), sequence, () -> inPostgres(TableName.from(sequence), sequence)));
            }
            for (TableName name : requireNonNullElse(tables, Set.<TableName>of())) {
                TargetTable table = session.tables.look(name);
                Column column = table.column(sequence.text("column"), Map.of());
                if (column != null) {
                    lines.add(line(name + "." + column.name(), sequence, () -> carry(table, column, sequence)));
                }
            }
        }
        return lines;
    }

    /** Returns why the sequence could not be set, or nothing. */
    private String carry(TargetTable table, Column column, StoredDocument sequence) throws SQLException {
        String name = table.name.sql(sql.vendor);
        if (sql.vendor == Vendor.SQLITE) {
            boolean counts = sql.one("SELECT sql FROM sqlite_master WHERE name = ?", table.name.table())
                    .toUpperCase(Locale.ROOT)
                    .contains("AUTOINCREMENT");
            if (counts
                    && sql.update(
                                    "UPDATE sqlite_sequence SET seq = ? WHERE name = ?",
                                    sequence.whole("next") - 1,
                                    table.name.table())
                            == 0) {
                sql.update(
                        "INSERT INTO sqlite_sequence (seq, name) VALUES (?, ?)",
                        sequence.whole("next") - 1,
                        table.name.table());
            }
            return counts ? "" : "SQLite counts only in a column that is declared with AUTOINCREMENT.";
        }
        if (sql.vendor == Vendor.MYSQL) {
            boolean counts =
                    new StagingTables(session).describe(table, column, "EXTRA").contains("auto_increment");
            if (counts || session.config.drifts()) {
                sql.execute("ALTER TABLE " + name
                        + (counts
                                ? ""
                                : " MODIFY " + sql.vendor.quote(column.name()) + " "
                                        + column.type().text() + " NOT NULL AUTO_INCREMENT,")
                        + " AUTO_INCREMENT = " + sequence.whole("next"));
            }
            return counts || session.config.drifts() ? "" : NEEDS_DRIFT;
        }
        String own = sql.one(OF_COLUMN, name, name, column.name());
        if (!own.isEmpty()) {
            return set(own, sequence);
        }
        TableName made = new TableName(
                table.name.schema(),
                sequence.text("table").isEmpty()
                        ? table.name.table() + "_" + column.name() + "_seq"
                        : sequence.text("table"));
        String problem = session.config.drifts() ? inPostgres(made, sequence) : NEEDS_DRIFT;
        if (problem.isEmpty()) {
            sql.execute("ALTER TABLE " + name + " ALTER " + sql.vendor.quote(column.name()) + " SET DEFAULT nextval("
                    + sql.one("SELECT quote_literal(?::text)", made.sql(sql.vendor)) + ")");
        }
        return problem;
    }

    private String inPostgres(TableName name, StoredDocument sequence) throws SQLException {
        String quoted = name.sql(Vendor.POSTGRESQL);
        if (sql.one("SELECT to_regclass(?)", quoted).isEmpty()) {
            if (!session.config.drifts()) {
                return NEEDS_DRIFT;
            }
            sql.execute("CREATE SEQUENCE " + quoted + " INCREMENT " + sequence.whole("step") + " MINVALUE "
                    + Long.MIN_VALUE + " MAXVALUE " + Long.MAX_VALUE);
        }
        return set(quoted, sequence);
    }

    private String set(String name, StoredDocument sequence) throws SQLException {
        sql.one("SELECT setval(?::regclass, ?, false)", name, sequence.whole("next"));
        return "";
    }

    private static String line(Object what, StoredDocument sequence, Attempt attempt) {
        String problem;
        try {
            problem = attempt.run();
        } catch (SQLException e) {
            problem = Database.describe(e);
        }
        return what
                + (problem.isEmpty() ? " goes on from " + sequence.whole("next") : " was not carried over: " + problem);
    }

    @FunctionalInterface
    private interface Attempt {
        String run() throws SQLException;
    }
}
