package io.headrace.plugins.jdbc.writing;

import static java.util.Objects.requireNonNullElse;

import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Turns the copy's triggers and foreign keys off for captured changes. The source's have already acted, and the log has what
 * they did. A table with a trigger or a child that its source lacks keeps them on. For one thread.
 */
final class Enforcement {
    private static final String DENIED = "42501";

    private final SqlSession session;
    private final StatementBatch batch;
    private final @Nullable Boolean fireTriggers;
    private final String ownSchema;
    private final Set<String> schemasRead = new HashSet<>();
    private final Map<TableName, Set<String>> reactions = new HashMap<>();
    private final Set<TableName> children = new HashSet<>();
    private @Nullable Boolean mayTurnOff;
    private boolean isOff;

    Enforcement(SqlSession session, StatementBatch batch, @Nullable Boolean fireTriggers) throws SQLException {
        this.session = session;
        this.batch = batch;
        this.fireTriggers = fireTriggers;
        this.ownSchema = session.vendor == Vendor.SQLITE
                ? ""
                : session.one(session.vendor == Vendor.MYSQL ? "SELECT DATABASE()" : "SELECT current_schema()");
    }

    /** Has the catalog read again when it is next needed. */
    void forget() {
        schemasRead.clear();
        reactions.clear();
        children.clear();
    }

    /** Whether the table has no trigger and is in no foreign key, so that it does not matter whether those are on. */
    boolean isPlain(TableName table) throws SQLException {
        return reactionsOf(table).isEmpty() && !children.contains(qualified(table));
    }

    boolean isReferenced(TableName table) throws SQLException {
        return reactionsOf(table).stream().anyMatch(each -> !each.startsWith(Catalog.TRIGGER));
    }

    /** Whether changes of this table go in with nothing set off, and so in any order among tables. */
    boolean isQuiet(Copy copy, TableName table) throws SQLException {
        if (isPlain(table)) {
            return true;
        }
        List<String> atSource = requireNonNullElse(copy.reactions, List.of());
        List<String> triggers = reactionsOf(table).stream()
                .filter(each -> each.startsWith(Catalog.TRIGGER))
                .toList();
        boolean isWanted = fireTriggers != null ? !fireTriggers : atSource.containsAll(reactionsOf(table));
        boolean turnsOff = isWanted && mayTurnOff();
        boolean repeats = fireTriggers == null
                ? triggers.stream().anyMatch(atSource::contains)
                : !fireTriggers && !triggers.isEmpty();
        if (repeats && (!turnsOff || session.vendor != Vendor.POSTGRESQL)) {
            copy.warning = "the copy's " + String.join(" and ", triggers)
                    + " fired for changes that the source's triggers had already made. "
                    + (session.vendor != Vendor.POSTGRESQL
                            ? "Drop the copy's triggers"
                            : isWanted
                                    ? "Run: GRANT SET ON PARAMETER session_replication_role TO the target's user; restart"
                                    : "Set fireTriggers: false")
                    + " and run " + Notice.reloadCommand(copy.origin) + ", or set fireTriggers: true to allow this.";
        }
        return turnsOff;
    }

    /** Sets the session for the writes that follow. Those that are queued go first. */
    void set(boolean off) throws SQLException {
        if (off != isOff && (!off || mayTurnOff())) {
            batch.send();
            session.execute(command(off));
            isOff = off;
        }
    }

    /** SQLite checks no foreign key unless the URL asks for it, and can turn off no trigger. */
    private String command(boolean off) {
        return switch (session.vendor) {
            case POSTGRESQL -> off ? "SET session_replication_role = replica" : "RESET session_replication_role";
            case MYSQL -> "SET foreign_key_checks = " + (off ? 0 : 1);
            case SQLITE, OTHER -> "PRAGMA defer_foreign_keys = " + off;
        };
    }

    private boolean mayTurnOff() throws SQLException {
        if (mayTurnOff == null) {
            mayTurnOff = true;
            if (session.vendor == Vendor.POSTGRESQL) {
                session.begin();
                session.execute("SAVEPOINT headrace_role");
                try {
                    session.execute(command(true));
                } catch (SQLException e) {
                    if (!DENIED.equals(e.getSQLState())) {
                        throw e;
                    }
                    mayTurnOff = false;
                }
                session.execute("ROLLBACK TO SAVEPOINT headrace_role; RELEASE SAVEPOINT headrace_role");
            }
        }
        return mayTurnOff;
    }

    private Set<String> reactionsOf(TableName table) throws SQLException {
        List<TableName> near = List.of(qualified(table));
        if (schemasRead.add(session.vendor == Vendor.MYSQL ? qualified(table).schema() : "")) {
            Catalog.reactions(session, near)
                    .forEach((name, found) -> reactions
                            .computeIfAbsent(name, unused -> new TreeSet<>())
                            .addAll(found));
            children.addAll(Catalog.parents(session, near).keySet());
        }
        return reactions.getOrDefault(qualified(table), Set.of());
    }

    private TableName qualified(TableName table) {
        return table.schema().isEmpty() ? new TableName(ownSchema, table.table()) : table;
    }
}
