package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.RecordFault;
import io.headrace.engine.flow.Target;
import io.headrace.engine.source.TableStatus;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.Notice;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.Vendor;
import java.io.IOException;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides which table takes a source table's rows, and whether a load may replace what that table has. For one thread. */
final class Destinations {
    private final TargetSession session;
    private final Copies copies;
    private final StagingTables staging;

    Target.Replica.Passage passage = Target.Replica.Passage.WHOLE;
    boolean picksChanges;

    Destinations(TargetSession session, Copies copies, StagingTables staging) {
        this.session = session;
        this.copies = copies;
        this.staging = staging;
    }

    /** The table that this row of the copy is written to for now, or null if the row is to be passed over. */
    @Nullable
    TableName of(Copy copy, TableRow row, boolean removes) throws SQLException {
        TargetTable table = session.tables.get(row.table());
        if (removes && !table.exists()) {
            return row.table();
        }
        claim(copy, table, row);
        if (copy.phase != CopyPhase.STAGED) {
            return row.table();
        }
        Copy.Staged staged = copy.staged.get(table.name);
        if (staged == null && !table.exists()) {
            copy.staged.put(
                    table.name, new Copy.Staged(table.name, table.name, List.of(), false, false, new HashSet<>()));
            return row.table();
        }
        if (staged == null && (removes || !mayLoad(copy, table.name))) {
            return null;
        }
        staged = staged != null ? staged : staging.create(copy, table, row);
        staged.columns().addAll(row.fields().keySet());
        return staged.staging();
    }

    /** The table that stands for this one of the copy for now, or null if a load has yet to make it. */
    @Nullable
    TableName current(Copy copy, TableName table) {
        Copy.Staged staged = copy.staged.get(table);
        return copy.phase != CopyPhase.STAGED ? table : staged == null ? null : staged.staging();
    }

    /** Notes that the source table's rows go to this table. Two source tables may share one only if the config says so. */
    void claim(Copy copy, TargetTable table, TableRow row) throws SQLException {
        if (copy.tables.contains(table.name)) {
            return;
        }
        for (Copy other : copies.sharing(copy, table.name)) {
            if (!table.exists()) {
                copies.use(other)
                        .tables
                        .removeIf(each -> other.target.equals(copy.target) && copies.isSame(each, table.name));
            } else if (other.target.equals(copy.target)
                    && other.source.equals(copy.source)
                    && isNamedAfter(copy, table.name)
                    && isNamedAfter(other, table.name)) {
                throw new RecordFault(
                        "TABLE_CLASH",
                        "%s and %s would both be copied to %s. %s"
                                .formatted(
                                        other.origin,
                                        copy.origin,
                                        table.name,
                                        other.phase == CopyPhase.DROPPED
                                                ? "The source no longer has the first, so drop or rename its copy."
                                                : "Give the target a table that tells them apart, such as \"${record:attribute('jdbc.schema')}_${record:attribute('jdbc.tables')}\". Any table setting allows a merge."));
            }
        }
        requireNoPartition(copy, table);
        boolean isEmpty = !table.exists()
                || session.sql.one("SELECT 1 FROM " + table.sql + " LIMIT 1").isEmpty();
        copy.beganEmpty = isEmpty && (copy.tables.isEmpty() || copy.beganEmpty);
        copy.isFirstLoad &= isEmpty;
        if (copy.tables.isEmpty()) {
            copy.fits(row);
        }
        copy.tables.add(table.name);
    }

    /** Whether the load in progress may touch this table. If not, the copy is diverged from here on. */
    boolean mayLoad(Copy copy, TableName table) throws SQLException {
        String kept = copy.loadKind == TableStatus.Reload.AUTOMATIC ? whatIsKept(copy, table) : "";
        if (!kept.isEmpty()) {
            diverge(copy, "the source has loaded the table again", kept);
        }
        return kept.isEmpty();
    }

    /** What a load would destroy in any table of the copy, or nothing. */
    String whatIsKept(Copy copy) throws SQLException {
        for (TableName table : copy.tables) {
            String kept = whatIsKept(copy, table);
            if (!kept.isEmpty()) {
                return kept;
            }
        }
        return "";
    }

    /** The other source tables whose rows are in this table. An earlier flow with the very same rows does not count. */
    List<Copy> sharers(Copy copy, TableName table) throws SQLException {
        return copies.sharing(copy, table).stream()
                .filter(other -> passage != Target.Replica.Passage.WHOLE
                        || !other.source.equals(copy.source)
                        || !other.origin.equals(copy.origin))
                .toList();
    }

    /** Has the source load the table again, unless that would destroy rows. Changes are applied meanwhile. */
    void reload(Copy copy, String cause) throws SQLException, IOException {
        if (copy.isBehind || copy.phase == CopyPhase.DIVERGED || !copy.takesChanges()) {
            return;
        }
        String kept = whatIsKept(copy);
        if (kept.isEmpty()) {
            session.context.requestReload(copy.source, copy.origin.toString());
            copy.isBehind = true;
            copy.reason = cause + ", so it is to be loaded again.";
        } else {
            diverge(copy, cause, kept);
        }
    }

    void diverge(Copy copy, String cause, String kept) throws SQLException {
        staging.abandon(copy);
        copy.enter(
                CopyPhase.DIVERGED,
                cause + ", and a load would remove " + kept + ". To load it all the same, run "
                        + Notice.reloadCommand(copy.origin) + ".");
    }

    private String whatIsKept(Copy copy, TableName table) throws SQLException {
        List<Copy> others = sharers(copy, table);
        if (!others.isEmpty()) {
            return "the rows that " + table + " has from " + others.get(0).origin + " in " + others.get(0).target;
        }
        Expression naming = session.config.naming().table();
        boolean isFreelyNamed = session.namesByRow()
                || !table.table().contains(copy.origin.table())
                || (naming != null && !naming.toString().contains(TableAttributes.TABLE));
        if (isFreelyNamed && !copy.beganEmpty) {
            return "any rows that " + table + " has from other tables";
        }
        if (copy.isFirstLoad) {
            return "";
        }
        return copy.keepsDeleted && !session.keepsHistory()
                ? "the deleted rows that the flow keeps in " + table
                : picksChanges ? "any rows that the flow's condition on the operation keeps in " + table : "";
    }

    /** A table that the source has detached may still be a partition in the copy, where its rows would count as its parent's. */
    private void requireNoPartition(Copy copy, TargetTable table) throws SQLException {
        String root = table.vendor != Vendor.POSTGRESQL
                ? ""
                : session.sql.one(
                        "SELECT relname FROM pg_class WHERE oid = pg_partition_root(to_regclass(?)) AND oid <> to_regclass(?)",
                        table.name.sql(table.vendor),
                        table.name.sql(table.vendor));
        if (!root.isEmpty()
                && copies.all().stream()
                        .anyMatch(other -> other.source.equals(copy.source)
                                && other.tables.contains(new TableName(table.name.schema(), root)))) {
            throw new RecordFault(
                    "TABLE_CLASH",
                    "%s is a table of its own at the source, and a partition of %s in the copy. Detach it in the copy too."
                            .formatted(copy.origin, root));
        }
    }

    private boolean isNamedAfter(Copy copy, TableName table) {
        return session.config.naming().table() == null
                && table.table().equalsIgnoreCase(copy.origin.table() + (session.keepsHistory() ? "__history" : ""));
    }
}
