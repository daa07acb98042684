package io.headrace.app.oracle;

import java.util.List;
import java.util.stream.IntStream;

/** DDL on the partitions of {@link Table#PARTITIONED}, which is split by ranges of its id. */
final class PartitionSteps {
    static final int COUNT = 4;

    /** Each partition but the last holds this many ids. No step removes the last, which takes the new ids. */
    private static final int IDS_EACH = 6;

    private final Scene scene;
    private final Session sql;
    private final Schema schema;

    PartitionSteps(Scene scene, Schema schema) {
        this.scene = scene;
        this.sql = scene.sql;
        this.schema = schema;
    }

    static String name(int index) {
        return Table.PARTITIONED + "_" + index;
    }

    static String postgresBounds(int index) {
        return "FOR VALUES FROM (%s) TO (%s)".formatted(index == 0 ? "MINVALUE" : end(index - 1), end(index));
    }

    static String mySqlDefinition(int index) {
        return "PARTITION %s VALUES LESS THAN (%s)".formatted(name(index), end(index));
    }

    private static String end(int index) {
        return index == COUNT - 1 ? "MAXVALUE" : String.valueOf((index + 1) * IDS_EACH);
    }

    void truncate() {
        String partition = name(scene.dice.pick(attached()));
        if (sql.isPostgres) {
            sql.run("TRUNCATE " + partition);
        } else {
            scene.alter(Table.PARTITIONED, "TRUNCATE PARTITION " + partition);
        }
    }

    void drop() {
        drop(pickRemovable());
    }

    private void drop(int index) {
        if (sql.isPostgres) {
            sql.run("DROP TABLE " + name(index));
        } else {
            scene.alter(Table.PARTITIONED, "DROP PARTITION " + name(index));
        }
    }

    void detach() {
        detach(pickRemovable());
    }

    /** The partition becomes a table like any other. */
    private void detach(int index) {
        String table = scene.newTableName();
        if (sql.isPostgres) {
            scene.alter(Table.PARTITIONED, "DETACH PARTITION " + name(index));
            scene.alter(name(index), "RENAME TO " + sql.quote(table));
        } else {
            scene.alter(Table.PARTITIONED, "CONVERT PARTITION " + name(index) + " TO TABLE " + sql.quote(table));
        }
    }

    /** Fills a gap between the partitions, and makes one first if the chosen range has none. */
    void attach() {
        int index = scene.dice.between(0, COUNT - 2);
        if (attached().contains(index)) {
            drop(index);
        }
        if (sql.isPostgres) {
            attachLoaded(index);
        } else {
            int next = attached().stream()
                    .filter(other -> other > index)
                    .findFirst()
                    .orElseThrow();
            scene.alter(
                    Table.PARTITIONED,
                    "REORGANIZE PARTITION %s INTO (%s, %s)"
                            .formatted(name(next), mySqlDefinition(index), mySqlDefinition(next)));
            exchange(index);
        }
    }

    void exchange() {
        exchange(pickRemovable());
    }

    private void exchange(int index) {
        if (sql.isPostgres) {
            detach(index);
            attachLoaded(index);
            return;
        }
        String table = scene.newTableName();
        sql.run("CREATE TABLE " + sql.quote(table) + " LIKE " + Table.PARTITIONED);
        scene.alter(table, "REMOVE PARTITIONING");
        schema.fill(table, index * IDS_EACH + 1, 3);
        scene.alter(Table.PARTITIONED, "EXCHANGE PARTITION " + name(index) + " WITH TABLE " + sql.quote(table));
    }

    private void attachLoaded(int index) {
        sql.run("CREATE TABLE " + name(index) + " (LIKE " + Table.PARTITIONED + " INCLUDING ALL)");
        if (sql.table(Table.PARTITIONED).key().isEmpty() || schema.hasFullIdentity(Table.PARTITIONED)) {
            schema.identifyByRow(name(index));
        }
        schema.fill(name(index), index * IDS_EACH + 1, 3);
        scene.alter(Table.PARTITIONED, "ATTACH PARTITION " + name(index) + " " + postgresBounds(index));
    }

    private int pickRemovable() {
        return scene.dice.pick(
                attached().stream().filter(index -> index < COUNT - 1).toList());
    }

    private List<Integer> attached() {
        scene.pick(table -> table.name().equals(Table.PARTITIONED));
        List<String> names = sql.query(
                sql.isPostgres
                        ? "SELECT relname FROM pg_class WHERE relispartition"
                        : "SELECT partition_name FROM information_schema.partitions WHERE table_schema = DATABASE() AND table_name = '"
                                + Table.PARTITIONED + "'");
        return IntStream.range(0, COUNT)
                .filter(index -> names.contains(name(index)))
                .boxed()
                .toList();
    }
}
