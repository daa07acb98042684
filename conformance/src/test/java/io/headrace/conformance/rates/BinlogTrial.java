package io.headrace.conformance.rates;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.WriteRowsEventData;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.file.Files;

/** The {@code mysql-cdc} source beside the binary log client that it is built on. Both catch up on the same inserts in MariaDB. */
final class BinlogTrial extends SourceTrial {
    private Db db;
    private String[] start;

    BinlogTrial(int count) {
        super(count);
    }

    @Override
    String keys() {
        return "type: mysql-cdc, fullLoad: false, tables: [" + db.name() + ".t], " + db.yaml();
    }

    /** The source first runs on the empty table, so that it has a position in the log from before the backlog. */
    @Override
    double headraceSeconds(LocalServer server) throws Exception {
        db = DbServer.MARIADB.create().run("CREATE TABLE t (" + Orders.COLUMNS + ")");
        Files.writeString(server.config(), "sources: {s: {" + keys() + "}}");
        assertThat(server.drain()).as("run --once got to the end").isTrue();
        start = db.one("SHOW MASTER STATUS").split("\\|", -1);
        Orders.insert(db, count);
        return super.headraceSeconds(server);
    }

    @Override
    void read(SyncedLog log) throws Exception {
        BinaryLogClient client = new BinaryLogClient("127.0.0.1", DbServer.MARIADB.port(), db.user(), "");
        client.setBinlogFilename(start[0]);
        client.setBinlogPosition(Long.parseLong(start[1]));
        client.setKeepAlive(false);
        client.setBlocking(false); // The server hangs up at the end of its log, and connect returns.
        client.registerEventListener(event -> {
            if (event.getData() instanceof WriteRowsEventData inserted) {
                try {
                    for (Serializable[] row : inserted.getRows()) {
                        log.add(Orders.ofRow(row));
                    }
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
        client.connect();
    }
}
