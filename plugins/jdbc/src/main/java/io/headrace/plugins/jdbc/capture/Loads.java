package io.headrace.plugins.jdbc.capture;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.plugins.jdbc.TableName;
import io.headrace.plugins.jdbc.TablePattern;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * Which tables have had their full load, and from where in the log their changes count. Tables that are loaded together
 * are read in one snapshot, and count as loaded only once all are.
 */
public final class Loads {
    private static final String NAME = "tables";

    /** A loaded table. {@code id} tells it from an earlier table of the same name. */
    private record Loaded(long id, long since) {}

    /** One moment of a database. */
    public interface Snapshot {
        /** The place in the log of the first change that the snapshot lacks. */
        long since();

        CapturedTable describe(TableName name) throws SQLException;

        /** Gives each row to {@link ChangeLog#load}, and returns how many there were. */
        long read(CapturedTable table, ChangeLog log) throws SQLException, IOException;
    }

    private final Map<String, Loaded> loaded = new LinkedHashMap<>();
    private final Set<String> begun = new LinkedHashSet<>();
    private final Capture capture;
    private final ChangeLog log;
    private List<TablePattern> patterns = List.of();
    private final String reload;
    private final boolean isFirst;

    public Loads(Inlet inlet, Capture capture, ChangeLog log) {
        this.capture = capture;
        this.log = log;
        StoredDocument stored = inlet.position(NAME);
        this.reload = requireNonNullElse(capture.reload(), "");
        this.isFirst = stored == null;
        if (stored != null) {
            begun.addAll(stored.texts("begun"));
            if (stored.text("reload").equals(reload)) {
                patterns = stored.texts("patterns").stream()
                        .map(TablePattern::parse)
                        .toList();
                stored.objects("loaded")
                        .forEach(table ->
                                loaded.put(table.text("name"), new Loaded(table.whole("id"), table.whole("since"))));
            }
        }
    }

    /** Whether the source has no place in the log yet, or is to give it up. */
    public boolean isFresh() {
        return patterns.isEmpty();
    }

    /** Whether this source has never stored anything, so that the journal has none of its rows. */
    public boolean isFirst() {
        return isFirst;
    }

    /** Whether an earlier config named this table too. */
    public boolean wasNamed(TableName name, String ownSchema) {
        return TablePattern.matches(patterns, name, ownSchema);
    }

    public boolean hasNewPatterns() {
        return !patterns.toString().equals(capture.tables().toString());
    }

    public boolean isLoaded(TableName name, long id) {
        Loaded table = loaded.get(name.toString());
        return table != null && table.id == id;
    }

    /** Where the table's changes start to count. */
    public long since(TableName name) {
        return loaded.getOrDefault(name.toString(), new Loaded(0, 0)).since;
    }

    /** Forgets the tables that the config no longer names, so that naming one again loads it again. */
    public void keepOnly(Predicate<TableName> isNamed) {
        loaded.keySet()
                .removeIf(name -> !isNamed.test(
                        new TableName(name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1))));
    }

    /** Notes a table whose rows are not to be read. */
    public void pass(TableName name, long id) {
        begun.add(name.toString());
        loaded.put(name.toString(), new Loaded(id, 0));
    }

    /**
     * Reads these tables, which are in the order of their references. One that the journal may already have rows of is
     * truncated first, since some of those may be gone by now.
     */
    public void load(List<TableName> names, ToLongFunction<TableName> ids, boolean mayAllBeKnown, Snapshot snapshot)
            throws SQLException, IOException {
        List<CapturedTable> tables = new ArrayList<>();
        List<CapturedTable> known = new ArrayList<>();
        for (TableName name : names) {
            CapturedTable table = snapshot.describe(name);
            tables.add(table);
            if (!begun.add(name.toString()) || mayAllBeKnown) {
                known.add(0, table);
            }
        }
        store();
        for (CapturedTable table : known) {
            log.load(table, null);
        }
        for (CapturedTable table : tables) {
            long count = snapshot.read(table, log);
            log.event(
                    "table-finished",
                    Documents.object(
                            "schema", table.name.schema(), "table", table.name.table(), "record-count", count));
        }
        names.forEach(name -> loaded.put(name.toString(), new Loaded(ids.applyAsLong(name), snapshot.since())));
    }

    /** Stores that every table that the config names has been loaded or passed over. */
    public void finish() throws IOException {
        patterns = capture.tables();
        store();
    }

    public void store() throws IOException {
        List<Object> tables = new ArrayList<>();
        loaded.forEach(
                (name, table) -> tables.add(Documents.object("name", name, "id", table.id, "since", table.since)));
        log.commit(NAME, Documents.object("reload", reload, "patterns", patterns, "begun", begun, "loaded", tables));
    }
}
