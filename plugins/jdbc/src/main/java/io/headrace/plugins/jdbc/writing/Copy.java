package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What a target knows of its copy of one source table. It is stored in the target's database, with the position. */
final class Copy {
    /**
     * A table that takes a load in place of a table of the copy.
     *
     * @param key the columns that find a row in both
     * @param rekeys whether the copy's primary key is to change, to {@code key} or to none if that may repeat
     * @param columns the columns that records have filled
     */
    record Staged(
            TableName table,
            TableName staging,
            List<String> key,
            boolean mayRepeatKey,
            boolean rekeys,
            Set<String> columns) {
        static Staged from(StoredDocument stored) {
            return new Staged(
                    TableName.from(stored),
                    new TableName(stored.text("schema"), stored.text("staging")),
                    stored.texts("key"),
                    stored.flag("mayRepeatKey"),
                    stored.flag("rekeys"),
                    new LinkedHashSet<>(stored.texts("columns")));
        }

        /** This entry once columns have been renamed and added. */
        Staged afterChange(Map<String, String> renamed, List<String> added) {
            Set<String> now = new LinkedHashSet<>(added);
            columns.forEach(column -> now.add(renamed.getOrDefault(column, column)));
            return new Staged(
                    table,
                    staging,
                    key.stream()
                            .map(column -> renamed.getOrDefault(column, column))
                            .toList(),
                    mayRepeatKey,
                    rekeys,
                    now);
        }

        Map<String, Object> document() {
            return table.document(
                    "staging",
                    staging.table(),
                    "key",
                    key,
                    "mayRepeatKey",
                    mayRepeatKey,
                    "rekeys",
                    rekeys,
                    "columns",
                    columns);
        }
    }

    /** The flow and target that keep the copy. */
    final String target;

    final String source;
    final TableName origin;

    /** The tables that the source table's rows go to. */
    final Set<TableName> tables = new LinkedHashSet<>();

    final Map<TableName, Staged> staged = new LinkedHashMap<>();

    /** In MySQL: staging tables to drop after the commit, and those whose shape their table must first take. */
    final List<TableName> toDrop = new ArrayList<>();

    final List<Staged> toTighten = new ArrayList<>();

    /** The source's column types and key that the tables were last made to fit. Dropped columns stay listed. */
    final Map<String, String> types = new LinkedHashMap<>();

    String key = "";

    /** The source table's triggers and children, or null if no load has told of them. */
    @Nullable
    List<String> reactions;

    CopyPhase phase = CopyPhase.STREAMING;
    TableStatus.Reload loadKind = TableStatus.Reload.AUTOMATIC;
    String loadTime = "";
    long loads;
    String reason = "";

    /** Why the copy may differ although it takes every change, or nothing. */
    String warning = "";

    /** Whether the source has been asked for a load that is yet to begin. */
    boolean isBehind;

    /** Whether the load in progress may remove rows. It may not if a condition kept its truncate from the target. */
    boolean mayRemove = true;

    /** Whether the flow keeps rows that the source has deleted. */
    boolean keepsDeleted;

    /** Whether the tables were empty when the first load began, so that they hold nothing from before this entry. */
    boolean beganEmpty;

    /** Whether a first load, into empty tables, has yet to finish. */
    boolean isFirstLoad;

    /** The document that the database has, or null if it has none. */
    @Nullable
    String stored;

    Copy(String target, String source, TableName origin) {
        this.target = target;
        this.source = source;
        this.origin = origin;
    }

    static Copy from(StoredDocument stored) {
        Copy copy = new Copy(stored.text("target"), stored.text("source"), TableName.from(stored));
        stored.objects("tables").forEach(table -> copy.tables.add(TableName.from(table)));
        stored.objects("staged").stream().map(Staged::from).forEach(each -> copy.staged.put(each.table, each));
        stored.objects("toDrop").forEach(table -> copy.toDrop.add(TableName.from(table)));
        stored.objects("toTighten").forEach(each -> copy.toTighten.add(Staged.from(each)));
        copy.types.putAll(stored.object("types").asTexts());
        copy.key = stored.text("key");
        copy.reactions = stored.has("reactions") ? stored.texts("reactions") : null;
        copy.phase = CopyPhase.valueOf(stored.text("phase"));
        copy.loadKind = TableStatus.Reload.valueOf(stored.text("loadKind"));
        copy.loadTime = stored.text("loadTime");
        copy.loads = stored.whole("loads");
        copy.reason = stored.text("reason");
        copy.warning = stored.text("warning");
        copy.mayRemove = stored.flag("mayRemove");
        copy.isBehind = stored.flag("isBehind");
        copy.keepsDeleted = stored.flag("keepsDeleted");
        copy.beganEmpty = stored.flag("beganEmpty");
        copy.isFirstLoad = stored.flag("isFirstLoad");
        return copy;
    }

    Map<String, Object> document() {
        Map<String, Object> document = origin.document(
                "target",
                target,
                "source",
                source,
                "tables",
                tables.stream().map(TableName::document).toList(),
                "staged",
                staged.values().stream().map(Staged::document).toList(),
                "toDrop",
                toDrop.stream().map(TableName::document).toList(),
                "toTighten",
                toTighten.stream().map(Staged::document).toList(),
                "types",
                types,
                "key",
                key,
                "phase",
                phase.name(),
                "loadKind",
                loadKind.name(),
                "loadTime",
                loadTime,
                "loads",
                loads,
                "reason",
                reason,
                "warning",
                warning,
                "isBehind",
                isBehind,
                "mayRemove",
                mayRemove,
                "keepsDeleted",
                keepsDeleted,
                "beganEmpty",
                beganEmpty,
                "isFirstLoad",
                isFirstLoad);
        Optional.ofNullable(reactions).ifPresent(names -> document.put("reactions", names));
        return document;
    }

    /** Notes that the tables now fit the source's table as this row describes it. */
    void fits(TableRow described) {
        described.declared().forEach((column, type) -> types.put(column, type.text()));
        key = described.declared().isEmpty() ? key : keyOf(described);
    }

    static String keyOf(TableRow described) {
        return new TreeSet<>(described.keys()) + (described.mayRepeatKey() ? " deferrable" : "");
    }

    boolean takesChanges() {
        return phase.takesChanges();
    }

    void enter(CopyPhase next, String why) {
        phase = next;
        reason = why;
    }

    TableStatus status() {
        return new TableStatus(
                source,
                origin.toString(),
                phase.state(isBehind, !warning.isEmpty()),
                reason.isEmpty() ? warning : reason,
                Map.of());
    }
}
