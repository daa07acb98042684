package io.headrace.plugins.jdbc;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Captured changes on their way to a table, through lanes and through stateful stages. */
class LanesAndStateTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void aRowThatChangesItsLaneMovesBetweenCopiesAndAStatefulFlowAppliesEachChange() throws IOException {
        Db source = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE t (id int PRIMARY KEY, n int, d numeric(4,2))",
                        "INSERT INTO t VALUES (1, 1, 1.5), (2, 20, 2), (3, 30, 3)");
        Db copy = DbServer.POSTGRESQL.create();
        String target = "{id: %s, type: jdbc, " + copy.yaml() + ", drift: true, table: %1$s%s}";
        server.start(
                "sources: {shop: {type: postgres-cdc, " + source.yaml() + ", slot: " + source.name() + ", tables: t}}",
                "flows:",
                "  lanes: {from: shop, stages: [{type: route, lanes: {big: \"${record:value('/n') > 10}\", all: true}}],",
                "    targets: [" + target.formatted("big", ", lane: big") + ", "
                        + target.formatted("every", ", lane: all") + "]}",
                "  previous: {from: shop, targets: [" + target.formatted("previous", "") + "], stages: [",
                "    {type: lookup, key: \"${record:value('/id')}\", into: /old, stream: shop, streamKey: \"${record:value('/id')}\"}, {type: flatten, separator: _}]}");
        copy.awaitRows("SELECT id FROM big ORDER BY id", "2", "3");
        source.run("UPDATE t SET n = 11 WHERE id = 1", "UPDATE t SET n = 2 WHERE id = 2", "DELETE FROM t WHERE id = 3");

        copy.awaitRows("SELECT id, n FROM big ORDER BY id", "1|11");
        copy.awaitRows("SELECT id, n FROM every ORDER BY id", "1|11", "2|2");
        copy.awaitRows("SELECT id, n, old_n, old_d FROM previous ORDER BY id", "1|11|1|1.50", "2|2|20|2.00");
    }
}
