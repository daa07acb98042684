package io.headrace.app.oracle;

import static io.headrace.rig.DbServer.MARIADB;
import static io.headrace.rig.DbServer.MYSQL;
import static io.headrace.rig.DbServer.POSTGRESQL;

import io.headrace.rig.DbServer;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** Something that a seed may include: a shape of table, a flow with stages, or a step. */
enum Kind {
    LARGE_TABLE(Group.SHAPES, 0),
    /** When this is off, a copy may also lack a table that steps have emptied. */
    EMPTY_TABLE(Group.SHAPES, 0),
    KEYLESS_TABLE(Group.SHAPES, 0),
    /** Text keys that differ only in case, an accent or a trailing space. */
    SIMILAR_KEYS(Group.SHAPES, 0),
    GENERATED_COLUMN(Group.SHAPES, 0),
    DEFERRABLE_KEY(Group.SHAPES, 0, POSTGRESQL),
    PARTITIONED_TABLE(Group.SHAPES, 0),
    /** A keyless partitioned table whose root lacks identity full. */
    LEAF_IDENTITY(Group.SHAPES, 0, POSTGRESQL),
    CASCADES(Group.SHAPES, 0),
    MYISAM_TABLE(Group.SHAPES, 0, MARIADB, MYSQL),
    VERSIONED_TABLE(Group.SHAPES, 0, MARIADB),

    FILTER(Group.STAGES, 0),
    MAPPED_KEY(Group.STAGES, 0),

    INSERT(Group.DML, 10),
    UPDATE(Group.DML, 10),
    DELETE(Group.DML, 6),
    UPDATE_KEY(Group.DML, 8),
    SHIFT_KEYS(Group.DML, 4),
    REINSERT(Group.DML, 3),
    MOVE_REGION(Group.DML, 6),
    TRANSACTION(Group.DML, 12),
    ROLLBACK(Group.DML, 3),
    SAVEPOINT(Group.DML, 6),
    TRUNCATE(Group.DML, 2),

    STATEMENT_FORMAT(Group.BINLOG, 2, MARIADB, MYSQL),
    XA_COMMIT(Group.BINLOG, 1, MARIADB, MYSQL),
    XA_ROLLBACK(Group.BINLOG, 2, MARIADB, MYSQL),

    RENAME_COLUMN(Group.DDL, 2),
    SWAP_COLUMNS(Group.DDL, 2),
    ADD_COLUMN(Group.DDL, 1),
    ADD_CONSTANT_DEFAULT(Group.DDL, 2),
    ADD_VOLATILE_DEFAULT(Group.DDL, 1),
    DROP_COLUMN(Group.DDL, 1),
    READD_COLUMN(Group.DDL, 2),
    WIDEN_TYPE(Group.DDL, 2),
    REWRITE_VALUES(Group.DDL, 2),
    INT_TO_TEXT(Group.DDL, 1),
    TEXT_TO_INT(Group.DDL, 1),
    RENAME_LABEL(Group.DDL, 2),
    CHANGE_KEY(Group.DDL, 2),
    DROP_KEY(Group.DDL, 1),
    ADD_KEY(Group.DDL, 2),
    TRUNCATE_PARTITION(Group.DDL, 2),
    ATTACH_PARTITION(Group.DDL, 2),
    DETACH_PARTITION(Group.DDL, 2, POSTGRESQL, MARIADB),
    DROP_PARTITION(Group.DDL, 2),
    EXCHANGE_PARTITION(Group.DDL, 2),
    CREATE_TABLE(Group.DDL, 1),
    CREATE_AS_SELECT(Group.DDL, 1),
    DROP_TABLE(Group.DDL, 1),
    RECREATE_TABLE(Group.DDL, 2),
    RENAME_TABLE(Group.DDL, 1),
    SWAP_TABLES(Group.DDL, 2),
    ADD_INDEX(Group.DDL, 1),
    REBUILD_TABLE(Group.DDL, 1);

    enum Group {
        SHAPES,
        STAGES,
        DML,
        BINLOG,
        DDL
    }

    final Group group;

    /** How often the step is drawn, relative to the others. It is zero for what is not a step. */
    final int weight;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
    private final Set<DbServer> onlyOn;

    Kind(Group group, int weight, DbServer... onlyOn) {
        this.group = group;
        this.weight = weight;
        this.onlyOn = Set.of(onlyOn);
    }

    boolean existsOn(DbServer server) {
        return onlyOn.isEmpty() || onlyOn.contains(server);
    }

    /** Reads a list such as {@code all,-ddl,rename_column} from left to right. Each word is a kind, a group or "all". */
    static Set<Kind> select(String list) {
        Set<Kind> selected = EnumSet.noneOf(Kind.class);
        for (String word : list.toUpperCase(Locale.ROOT).split(",", -1)) {
            String name = word.replaceFirst("^-", "");
            List<Kind> named = Stream.of(values())
                    .filter(kind ->
                            List.of("ALL", kind.name(), kind.group.name()).contains(name))
                    .toList();
            if (named.isEmpty()) {
                throw new IllegalArgumentException("%s is not a kind. Use ALL, or one of %s or %s."
                        .formatted(name, List.of(Group.values()), List.of(values())));
            }
            named.forEach(word.startsWith("-") ? selected::remove : selected::add);
        }
        return selected;
    }
}
