package io.headrace.plugins.jdbc.capture;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A source's tables, and the config under which they were chosen, as the journal stores them. */
public final class TrackedTables {
    /** The first layout had no such member. It listed loaded tables by one name, and nothing of their shapes. */
    private static final long LAYOUT = 2;

    private final Map<TableName, TrackedTable> tables =
            new ConcurrentSkipListMap<>(Comparator.comparing(TableName::schema).thenComparing(TableName::table));

    /** The names of all tables that the journal may have records of, also those that are gone. */
    private final Set<String> begun = new LinkedHashSet<>();

    private final List<TrackedTable> unannounced = new ArrayList<>();
    private final Capture capture;
    private List<TablePattern> patterns = List.of();
    private List<TablePattern> excluded = List.of();
    private boolean isOfFirstLayout;
    private boolean hasChanged;
    private long version;
    private long readBefore;

    TrackedTables(Capture capture, @Nullable StoredDocument stored) {
        this.capture = capture;
        if (stored == null) {
            return;
        }
        begun.addAll(stored.texts("begun"));
        if (!stored.text("reload").equals(requireNonNullElse(capture.reload(), ""))) {
            return;
        }
        patterns = stored.texts("patterns").stream().map(TablePattern::parse).toList();
        isOfFirstLayout = !stored.has("layout");
        if (isOfFirstLayout) {
            stored.objects("loaded").forEach(this::addOfFirstLayout);
        } else {
            readBefore = stored.whole("readBefore");
            excluded =
                    stored.texts("excluded").stream().map(TablePattern::parse).toList();
            stored.objects("tables").stream().map(TrackedTable::from).forEach(this::add);
        }
    }

    /** Whether the source has no place in the log yet, or is to give it up. */
    public boolean isFresh() {
        return patterns.isEmpty();
    }

    public boolean hasNewPatterns() {
        return !List.of(patterns, excluded)
                .toString()
                .equals(List.of(capture.tables(), capture.exclude()).toString());
    }

    /** Whether the config under which the log has been read so far names this table. */
    public boolean wasNamed(TableName name, String ownSchema) {
        return TablePattern.matches(patterns, name, ownSchema) && !TablePattern.matches(excluded, name, ownSchema);
    }

    public @Nullable TrackedTable get(TableName name) {
        return tables.get(name);
    }

    public Collection<TrackedTable> all() {
        return tables.values();
    }

    /** Starts to track a table whose changes count from now on, with no load. */
    public TrackedTable follow(TableName name) {
        TrackedTable table = add(new TrackedTable(name));
        table.until = TrackedTable.NO_END;
        hasChanged = true;
        return table;
    }

    /** Like {@link #follow}, for a table that has rows already, which its copies must be told of. */
    public TrackedTable followExisting(TableName name) {
        TrackedTable table = follow(name);
        unannounced.add(table);
        return table;
    }

    List<TrackedTable> takeUnannounced() {
        List<TrackedTable> taken = List.copyOf(unannounced);
        unannounced.clear();
        return taken;
    }

    /** Starts to track a table whose changes count only after its load. */
    public TrackedTable await(TableName name, TableStatus.Reload kind) {
        TrackedTable table = add(new TrackedTable(name));
        want(table, kind);
        return table;
    }

    /** Whether the journal may have records of a table with this name. */
    public boolean isKnown(TableName name) {
        return begun.contains(name.toString());
    }

    public void want(TrackedTable table, TableStatus.Reload kind) {
        TableStatus.Reload earlier = table.wanted;
        table.wanted = earlier != null && earlier.compareTo(kind) > 0 ? earlier : kind;
        hasChanged = true;
    }

    public void setShape(TrackedTable table, String shape) {
        if (!table.shape.equals(shape)) {
            table.shape = shape;
            hasChanged = true;
        }
    }

    /** Says why a table cannot be loaded, or with an empty string that it can. */
    public void setProblem(TrackedTable table, String problem) {
        table.problem = problem;
    }

    /** Takes up the config's patterns. A table that they no longer name is forgotten, so naming it again loads it again. */
    public void adoptPatterns(String ownSchema) {
        hasChanged |= hasNewPatterns();
        hasChanged |= tables.keySet().removeIf(name -> !capture.names(name, ownSchema));
        patterns = capture.tables();
        excluded = capture.exclude();
    }

    /**
     * Completes what the first layout left open, given the tables that exist: where a name with two dots is split and,
     * with {@code followsUnlisted}, that a named table was followed even if it was never loaded. Returns the migrated tables.
     */
    public List<TrackedTable> migrate(List<TableName> existing, String ownSchema, boolean followsUnlisted) {
        for (TableName name : isOfFirstLayout ? existing : List.<TableName>of()) {
            TrackedTable listed = tables.remove(splitAtFirstDot(name.toString()));
            if (listed != null || (followsUnlisted && wasNamed(name, ownSchema))) {
                TrackedTable table = followExisting(name);
                table.id = listed == null ? 0 : listed.id;
                table.since = listed == null ? 0 : listed.since;
                markKnown(table);
            }
        }
        isOfFirstLayout = false;
        return List.copyOf(unannounced);
    }

    /** Gives up every table's place in the log, which means nothing on the server that is now being read. */
    public void forgetPlaces() {
        readBefore = 0;
        for (TrackedTable table : tables.values()) {
            table.since = 0;
            table.until = table.isLoading || table.until == 0 ? 0 : TrackedTable.NO_END;
            table.parts.clear();
            table.isLoading = false;
        }
        hasChanged = true;
    }

    void markKnown(TrackedTable table) {
        table.isKnown = true;
        hasChanged |= begun.add(table.name.toString());
    }

    void remove(TrackedTable table) {
        tables.remove(table.name);
        table.until = 0;
        hasChanged = true;
    }

    /** The log before this place has been read once already, if it is being read again for a load. */
    public long readBefore() {
        return readBefore;
    }

    void setReadBefore(long place) {
        readBefore = place;
    }

    /** A number that changes when a table is added or gets another id. */
    public long version() {
        return version;
    }

    void touch() {
        version++;
        hasChanged = true;
    }

    /** Whether anything but the counts has changed since {@link #document} was last taken. */
    boolean hasChanged() {
        return hasChanged;
    }

    Map<String, Object> document() {
        hasChanged = false;
        return Documents.object(
                "layout",
                LAYOUT,
                "reload",
                requireNonNullElse(capture.reload(), ""),
                "patterns",
                patterns,
                "excluded",
                excluded,
                "readBefore",
                readBefore,
                "begun",
                begun,
                "tables",
                tables.values().stream().map(TrackedTable::document).toList());
    }

    private TrackedTable add(TrackedTable table) {
        table.isKnown = isKnown(table.name);
        tables.put(table.name, table);
        version++;
        return table;
    }

    private void addOfFirstLayout(StoredDocument stored) {
        TrackedTable table = add(new TrackedTable(splitAtFirstDot(stored.text("name"))));
        table.id = stored.whole("id");
        table.since = stored.whole("since");
        table.until = TrackedTable.NO_END;
    }

    private static TableName splitAtFirstDot(String name) {
        return new TableName(name.substring(0, name.indexOf('.')), name.substring(name.indexOf('.') + 1));
    }
}
