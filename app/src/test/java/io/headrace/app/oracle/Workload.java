package io.headrace.app.oracle;

import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Draws a seed's steps and runs them. No step leaves a transaction open, so seeds cannot block each other. */
final class Workload {
    /** A step may find no table to work on. After this many such draws, the seed skips its turn. */
    private static final int MAX_DRAWS = 10;

    private final Scene scene;
    private final Session sql;
    private final Tally tally;
    private final RowSteps rows;
    private final ColumnSteps columns;
    private final TableSteps tables;
    private final PartitionSteps partitions;
    private final List<Kind> deck;

    /** Creates the seed's first tables. */
    Workload(Scene scene, Tally tally) {
        this.scene = scene;
        this.sql = scene.sql;
        this.tally = tally;
        rows = new RowSteps(scene);
        Schema schema = new Schema(scene, rows);
        columns = new ColumnSteps(scene);
        tables = new TableSteps(scene, schema);
        partitions = new PartitionSteps(scene, schema);
        deck = Stream.of(Kind.values())
                .filter(scene::allows)
                .flatMap(kind -> Collections.nCopies(kind.weight, kind).stream())
                .toList();
        schema.create();
    }

    void step(int number) {
        scene.dice = new Dice(scene.seed, "step " + number);
        for (int draw = 0; draw < MAX_DRAWS && !deck.isEmpty(); draw++) {
            Kind kind = scene.dice.pick(deck);
            sql.note("Step " + number + ": " + kind);
            try {
                if (kind.group == Kind.Group.DDL) {
                    runAmongChanges(kind);
                } else {
                    run(kind);
                }
                tally.accepted(sql.server, kind);
                return;
            } catch (Dice.NoCandidate e) {
                sql.run("ROLLBACK");
            } catch (Session.Rejected e) {
                sql.run("ROLLBACK");
                tally.rejected(sql.server, kind, e.getMessage());
                return;
            }
        }
    }

    /**
     * On PostgreSQL the DDL is one transaction, so a published table is never left without an identity. Half of the
     * time no change follows, and then the log need not mention the table again.
     */
    private void runAmongChanges(Kind kind) {
        boolean isAtomic = sql.isPostgres && kind != Kind.REBUILD_TABLE;
        if (isAtomic) {
            sql.run("BEGIN");
        }
        if (scene.dice.oneIn(2)) {
            rows.change(scene.pick());
        }
        run(kind);
        if (scene.dice.oneIn(2)) {
            rows.change(scene.focus());
        }
        if (isAtomic) {
            sql.run(scene.dice.oneIn(10) ? "ROLLBACK" : "COMMIT");
        }
    }

    private void run(Kind kind) {
        switch (kind) {
            case INSERT, UPDATE, DELETE, UPDATE_KEY, MOVE_REGION -> rows.change(kind, scene.pick());
            case SHIFT_KEYS -> rows.shiftKeys();
            case REINSERT -> rows.reinsert();
            case TRANSACTION -> rows.transaction("COMMIT");
            case ROLLBACK -> rows.transaction("ROLLBACK");
            case SAVEPOINT -> rows.savepoint();
            case TRUNCATE -> rows.truncate();
            case STATEMENT_FORMAT -> rows.asStatements();
            case XA_COMMIT -> rows.preparedTransaction("COMMIT");
            case XA_ROLLBACK -> rows.preparedTransaction("ROLLBACK");
            case RENAME_COLUMN -> columns.rename();
            case SWAP_COLUMNS -> columns.swap();
            case ADD_COLUMN -> columns.addWithoutDefault();
            case ADD_CONSTANT_DEFAULT -> columns.addWithConstant();
            case ADD_VOLATILE_DEFAULT -> columns.addWithVolatile();
            case DROP_COLUMN -> columns.drop();
            case READD_COLUMN -> columns.readd();
            case WIDEN_TYPE -> columns.widen();
            case REWRITE_VALUES -> columns.rewrite();
            case INT_TO_TEXT -> columns.intToText();
            case TEXT_TO_INT -> columns.textToInt();
            case RENAME_LABEL -> columns.renameLabel();
            case CHANGE_KEY -> tables.changeKey();
            case DROP_KEY -> tables.dropKey();
            case ADD_KEY -> tables.addKey();
            case TRUNCATE_PARTITION -> partitions.truncate();
            case ATTACH_PARTITION -> partitions.attach();
            case DETACH_PARTITION -> partitions.detach();
            case DROP_PARTITION -> partitions.drop();
            case EXCHANGE_PARTITION -> partitions.exchange();
            case CREATE_TABLE -> tables.create();
            case CREATE_AS_SELECT -> tables.createAsSelect();
            case DROP_TABLE -> tables.drop();
            case RECREATE_TABLE -> tables.recreate();
            case RENAME_TABLE -> tables.rename();
            case SWAP_TABLES -> tables.swap();
            case ADD_INDEX -> tables.addIndex();
            case REBUILD_TABLE -> tables.rebuild();
            default -> throw new IllegalArgumentException(kind + " is not a step.");
        }
    }
}
