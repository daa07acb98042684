package io.headrace.plugins.jdbc.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that the catalog says of a table and that bears on its rows. The source stores it as JSON, and compares it with a
 * later one to learn what the log does not say.
 *
 * @param published names the table's entry in the publication, and is empty if it has none
 * @param key names the key's constraint or index, which is new if the key was dropped and made again
 * @param file the table's file, which is new after a rewrite or a truncate
 * @param lastNumber the highest column number ever given out
 * @param leaves for each partition, by id: its file and the transaction that attached it
 * @param hasOldRows whether the log has whole old rows, because the table or all of its partitions have identity full
 */
record TableShape(
        long id,
        String published,
        String key,
        boolean isDeferrable,
        long file,
        long lastNumber,
        boolean isPartitioned,
        Map<String, String> leaves,
        boolean hasOldRows,
        List<Attribute> attributes) {
    /**
     * A column that is not generated.
     *
     * @param stamp the transaction that last altered the column
     * @param keyPlace its place in the key from 1, or 0
     * @param labels an enum's labels or a composite's members, oldest first
     * @param missing its value in the rows that are older than the column, or null
     * @param isLogged false if the publication's column list leaves it out
     */
    record Attribute(
            long number,
            String name,
            long type,
            long modifier,
            long stamp,
            long keyPlace,
            String labels,
            @Nullable String missing,
            boolean isLogged) {}

    /** Stands for a table that was gone before its shape could be read. */
    static final TableShape UNKNOWN = new TableShape(0, "", "", false, 0, 0, false, Map.of(), false, List.of());

    /** Takes the publication's name twice, and an array of table ids. */
    static final String QUERY = """
            SELECT c.oid, json_build_object('id', c.oid::int8,
              'published', coalesce(r.oid::text, (SELECT 'all' FROM pg_publication_tables WHERE pubname = ? AND schemaname = nspname AND tablename = c.relname), ''),
              'key', coalesce((SELECT min(oid::text) FROM pg_constraint WHERE conindid = i.indexrelid AND conrelid = c.oid AND contype IN ('p', 'u')), i.indexrelid::text, ''),
              'isDeferrable', coalesce(NOT indimmediate, false), 'file', c.relfilenode::int8, 'lastNumber', c.relnatts, 'isPartitioned', c.relkind = 'p',
              'leaves', coalesce(leaves, '{}'), 'hasOldRows', coalesce(are_full, c.relreplident = 'f'),
              'attributes', (SELECT coalesce(json_agg(json_build_object('number', attnum, 'name', attname, 'type', atttypid::int8, 'modifier', atttypmod,
                  'stamp', a.xmin::text::int8, 'keyPlace', coalesce(array_position(string_to_array(indkey::text, ' ')::int2[] , attnum), 0) * (attnum = ANY ((indkey::int2[])[0:indnkeyatts - 1]) IS TRUE)::int,
                  'labels', CASE WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN '' ELSE
                    concat((SELECT string_agg(e.oid || ' ' || enumlabel || ';', '' ORDER BY e.oid) FROM pg_enum e WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype)),
                      (SELECT string_agg(m.attnum || ' ' || m.atttypid, ',' ORDER BY m.attnum) || ';' FROM pg_attribute m JOIN pg_type k ON k.typrelid = m.attrelid
                        WHERE k.oid IN (t.oid, t.typelem, t.typbasetype) AND m.attnum > 0)) END,
                  'missing', CASE WHEN atthasmissing THEN array_to_string(attmissingval, '') WHEN c.relkind = 'p' THEN
                    (SELECT min(array_to_string(m.attmissingval, '')) FROM pg_attribute m
                      WHERE m.attrelid IN (SELECT relid FROM pg_partition_tree(c.oid)) AND m.attname = a.attname AND m.atthasmissing) END,
                  'isLogged', coalesce(to_jsonb(r) -> 'prattrs' IN ('null') OR to_jsonb(r) -> 'prattrs' @> to_jsonb(attnum), true)) ORDER BY attnum), '[]')
                FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''))
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            LEFT JOIN pg_publication_rel r ON prrelid = c.oid AND prpubid = (SELECT oid FROM pg_publication WHERE pubname = ?)
            LEFT JOIN pg_index i ON indrelid = c.oid AND CASE c.relreplident WHEN 'i' THEN indisreplident ELSE indisprimary END
            LEFT JOIN LATERAL (SELECT json_object_agg(l.oid, l.relfilenode || ' ' || h.xmin ORDER BY l.oid) leaves, bool_and(l.relreplident = 'f') are_full
              FROM pg_partition_tree(c.oid) p JOIN pg_class l ON l.oid = p.relid JOIN pg_inherits h ON inhrelid = l.oid
              WHERE c.relkind = 'p' AND p.isleaf) parts ON true
            WHERE c.oid = ANY (?::oid[])""";

    static TableShape parse(String json) {
        StoredDocument shape =
                StoredDocument.decode("A table's shape", ("{\"version\":1," + json.substring(1)).getBytes(UTF_8));
        return new TableShape(
                shape.whole("id"),
                shape.text("published"),
                shape.text("key"),
                shape.flag("isDeferrable"),
                shape.whole("file"),
                shape.whole("lastNumber"),
                shape.flag("isPartitioned"),
                shape.object("leaves").asTexts(),
                shape.flag("hasOldRows"),
                shape.objects("attributes").stream()
                        .map(column -> new Attribute(
                                column.whole("number"),
                                column.text("name"),
                                column.whole("type"),
                                column.whole("modifier"),
                                column.whole("stamp"),
                                column.whole("keyPlace"),
                                column.text("labels"),
                                column.has("missing") ? column.text("missing") : null,
                                column.flag("isLogged")))
                        .toList());
    }

    String json() {
        List<Object> columns = new ArrayList<>();
        for (Attribute each : attributes) {
            Map<String, Object> column = Documents.object(
                    "number",
                    each.number,
                    "name",
                    each.name,
                    "type",
                    each.type,
                    "modifier",
                    each.modifier,
                    "stamp",
                    each.stamp,
                    "keyPlace",
                    each.keyPlace,
                    "labels",
                    each.labels,
                    "isLogged",
                    each.isLogged);
            Optional.ofNullable(each.missing).ifPresent(value -> column.put("missing", value));
            columns.add(column);
        }
        return Documents.write(Documents.object(
                "id",
                id,
                "published",
                published,
                "key",
                key,
                "isDeferrable",
                isDeferrable,
                "file",
                file,
                "lastNumber",
                lastNumber,
                "isPartitioned",
                isPartitioned,
                "leaves",
                leaves,
                "hasOldRows",
                hasOldRows,
                "attributes",
                columns));
    }

    /** This table before its last columns were added. */
    TableShape withFirst(int count) {
        return new TableShape(
                id,
                published,
                key,
                isDeferrable,
                file,
                attributes.get(count - 1).number,
                isPartitioned,
                leaves,
                hasOldRows,
                attributes.subList(0, count));
    }

    /** The key's columns, in the key's order. */
    List<Attribute> keyAttributes() {
        return attributes.stream()
                .filter(column -> column.keyPlace > 0)
                .sorted(Comparator.comparing(Attribute::keyPlace))
                .toList();
    }
}
