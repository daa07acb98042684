package io.headrace.plugins.jdbc.writing;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.kit.table.CopyPhase;
import io.headrace.kit.table.TableName;
import io.headrace.kit.table.TablePattern;
import io.headrace.kit.table.Vendor;
import io.headrace.plugins.jdbc.Catalog;
import io.headrace.plugins.jdbc.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A target's copies, each stored as a row beside the positions. Other targets' rows tell whether a table is shared. For one thread. */
final class Copies {
    private static final String TABLE = TablePattern.POSITIONS;
    private static final String PREFIX = "table:";

    private final Map<List<Object>, Copy> own = new LinkedHashMap<>();
    private final Set<Copy> used = new LinkedHashSet<>();
    private final SqlSession session;
    private final String target;
    private final boolean ignoresCase;
    private @Nullable List<Copy> others;

    Copies(SqlSession session, String target) throws SQLException {
        this.session = session;
        this.target = target;
        this.ignoresCase = session.vendor == Vendor.SQLITE
                || (session.vendor == Vendor.MYSQL
                        && !session.one("SELECT @@lower_case_table_names").equals("0"));
        read().stream()
                .filter(copy -> copy.target.equals(target))
                .forEach(copy -> own.put(List.of(copy.source, copy.origin), copy));
    }

    /** Finds or makes a table's entry, which the next commit stores if it has changed. */
    Copy use(String source, TableName origin) {
        return use(own.computeIfAbsent(List.of(source, origin), unused -> new Copy(target, source, origin)));
    }

    Copy use(Copy copy) {
        used.add(copy);
        return copy;
    }

    Collection<Copy> all() {
        return own.values();
    }

    /** The other copies, of any target, whose rows go to this table too. */
    List<Copy> sharing(Copy copy, TableName table) throws SQLException {
        if (others == null) {
            others = read().stream()
                    .filter(other -> !other.target.equals(target))
                    .toList();
        }
        return Stream.concat(own.values().stream(), others.stream())
                .filter(other -> !other.equals(copy) && other.tables.stream().anyMatch(each -> isSame(each, table)))
                .toList();
    }

    /** Has other targets' entries read again when they are next needed. */
    void forgetOthers() {
        others = null;
    }

    boolean isSame(TableName one, TableName other) {
        return ignoresCase ? one.toString().equalsIgnoreCase(other.toString()) : one.equals(other);
    }

    /** Writes the changed entries in the transaction that is open, and returns whether there were any. */
    boolean write() throws SQLException {
        boolean hasChanged = false;
        for (Copy copy : used) {
            String document = new String(StoredDocument.encode(copy.document()), UTF_8);
            if (!document.equals(copy.stored)
                    && (copy.stored != null || !copy.tables.isEmpty() || copy.phase != CopyPhase.STREAMING)) {
                session.update(
                        copy.stored == null
                                ? "INSERT INTO " + TABLE + " (progress, target, turn) VALUES (?, ?, 0)"
                                : "UPDATE " + TABLE + " SET progress = ? WHERE target = ?",
                        document,
                        PREFIX
                                + TableRowReader.digest(Documents.write(
                                        List.of(target, copy.source, copy.origin.schema(), copy.origin.table()))));
                copy.stored = document;
                hasChanged = true;
            }
        }
        used.clear();
        return hasChanged;
    }

    private List<Copy> read() throws SQLException {
        List<Copy> all = new ArrayList<>();
        if (!Catalog.columns(session, new TableName("", TABLE)).isEmpty()) {
            for (List<String> row :
                    session.rows("SELECT target, progress FROM " + TABLE + " WHERE target LIKE ?", PREFIX + "%")) {
                Copy copy = Copy.from(StoredDocument.decode(
                        "The row " + row.get(0) + " of " + TABLE, row.get(1).getBytes(UTF_8)));
                copy.stored = row.get(1);
                all.add(copy);
            }
        }
        return all;
    }
}
