package io.headrace.app.oracle;

import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** What the steps of one seed share: the session, the current step's dice, and the supply of new names and ids. */
final class Scene {
    final Session sql;
    final int seed;
    Dice dice;

    /** Whether DDL must leave keys and their columns alone, because a stage maps them. */
    final boolean keepsKeys;

    private final Set<Kind> kinds;
    private String focus = "";
    private int lastName;

    /** New ids start above those of the first rows, and pass through the upper partitions in turn. */
    private int lastId = 100;

    Scene(Session sql, int seed, Set<Kind> kinds, boolean keepsKeys) {
        this.sql = sql;
        this.seed = seed;
        this.kinds = kinds;
        this.keepsKeys = keepsKeys;
        this.dice = new Dice(seed, "schema");
    }

    boolean allows(Kind kind) {
        return kinds.contains(kind) && kind.existsOn(sql.server);
    }

    /** Takes the same draw whether or not the kind is allowed. */
    boolean includes(Kind kind, int oneIn) {
        return dice.oneIn(oneIn) && allows(kind);
    }

    /** Picks a suitable table. It is often the table last picked, so that changes pile up on one table. */
    Table pick(Predicate<Table> isSuitable) {
        List<Table> suitable = sql.tables().stream()
                .filter(table -> !table.name().equals(Table.PROGRESS))
                .filter(isSuitable)
                .toList();
        Table table = dice.pick(suitable);
        if (dice.oneIn(2)) {
            table = suitable.stream()
                    .filter(other -> other.name().equals(focus))
                    .findFirst()
                    .orElse(table);
        }
        focus = table.name();
        return table;
    }

    Table pick() {
        return pick(table -> true);
    }

    /** The table last picked, or another if that one is gone. */
    Table focus() {
        return sql.find(focus).orElseGet(this::pick);
    }

    void alter(String table, String clauses) {
        String start = dice.pick("ALTER TABLE ", "ALTER TABLE ", "/* migration */ alter table\n");
        sql.run(start + sql.quote(table) + " " + clauses);
    }

    int newId() {
        return ++lastId;
    }

    String newColumnName() {
        return (dice.oneIn(5) ? "Col " : "c") + ++lastName;
    }

    String newTableName() {
        return (dice.oneIn(5) ? "Tab " : "t") + ++lastName;
    }
}
