package io.headrace.app.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.rig.Duck;
import io.headrace.rig.Output;
import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each stateful stage beside the same query in DuckDB, on generated orders, while the server is killed again and again. */
class StateKillIT {
    private static final int ROUNDS = Integer.getInteger("headrace.kills", 2);
    private static final long FIRST_MILLIS = 1_600_000_000_000L;

    /** The disorder of the orders' times is half the lateness, so that none is late. */
    private static final int DISORDER_MILLIS = 300_000;

    /** The two targets of a flow commit at different paces, so a restart finds them at different positions. */
    private static final String FLOW = """
              %s:
                from: orders
                state: {snapshotInterval: 150ms, cacheBytes: 64KiB}
                stages: [%s]
                targets: [{type: files, root: out/%1$s}, {type: stream, stream: %1$s}]
            """;

    private static final String AGGREGATE = """
            {type: aggregate, %s, time: <t>, lateness: 10m, by: {customer: <customer>}, count: n, sum: {total: <amount>}, min: {least: <amount>}, \
            max: {most: <amount>}, mean: {mean: <amount>}, distinct: {ids: <id>}, percentiles: {p90: {of: <amount>, percent: 90}}}""";

    private static final String MEASURES =
            "customer, count(*), sum(amount), min(amount), max(amount), floor(avg(amount) * 1000 + 0.31415), count(DISTINCT id), quantile_disc(amount, 0.9)";

    private static final String WINDOWS = """
            SELECT epoch_ms(windowStart), epoch_ms(windowEnd), customer, n, total, least, most, floor(mean * 1000 + 0.31415), ids, p90 FROM read_json('%s', columns = {
              windowStart: 'TIMESTAMP', windowEnd: 'TIMESTAMP', customer: 'INT', n: 'INT', total: 'DECIMAL(18,2)', least: 'DECIMAL(18,2)',
              most: 'DECIMAL(18,2)', mean: 'DOUBLE', ids: 'INT', p90: 'DECIMAL(18,2)'})""";

    /** A flow's stage, the query that reads its output, and the query that says what the output should be. */
    private record Case(String flow, String stage, String output, String expected) {}

    private static final List<Case> CASES = List.of(
            new Case(
                    "first",
                    "{type: dedupe, key: <id>, within: 1d}",
                    "SELECT n FROM read_json('%s')",
                    "SELECT min(n) FROM orders GROUP BY id"),
            new Case(
                    "joined",
                    "{type: lookup, key: <customer>, into: /c, stream: customers, streamKey: <id>}",
                    "SELECT n, c.n FROM read_json('%s', columns = {n: 'INT', c: 'STRUCT(n INT)'})",
                    "SELECT o.n, if(c.gone, NULL, c.n) FROM orders o ASOF LEFT JOIN customers c ON o.customer = c.id AND o.n > c.n"),
            new Case(
                    "minutes",
                    AGGREGATE.formatted("window: 1m"),
                    WINDOWS,
                    "SELECT t // 60000 * 60000 AS s, s + 60000, " + MEASURES + " FROM orders GROUP BY s, customer"),
            new Case(
                    "sliding",
                    AGGREGATE.formatted("window: 3m, slide: 1m"),
                    WINDOWS,
                    "SELECT (t // 60000 - back) * 60000 AS s, s + 180000, " + MEASURES
                            + " FROM orders, range(3) r(back) GROUP BY s, customer"),
            new Case("sessions", AGGREGATE.formatted("session: 20s"), WINDOWS, """
                    SELECT min(t), max(t) + 20000, %s FROM (
                      SELECT *, sum(opens) OVER (PARTITION BY customer ORDER BY t) AS session FROM (
                        SELECT *, if(t - lag(t) OVER (PARTITION BY customer ORDER BY t) < 20000, 0, 1) AS opens FROM orders))
                    GROUP BY session, customer""".formatted(MEASURES)));

    @RegisterExtension
    final Shell shell = new Shell();

    private final Random random = new Random(5);
    private final StringBuilder orders = new StringBuilder();
    private final StringBuilder customers = new StringBuilder();
    private int sent;

    @Test
    void eachStageAgreesWithTheSameQueryAndARewindGivesTheSameBytes() throws IOException, SQLException {
        shell.write(
                "c.yaml",
                CASES.stream()
                        .map(each -> FLOW.formatted(
                                each.flow(), each.stage().replaceAll("<(\\w+)>", "\"\\${record:value('/$1')}\"")))
                        .collect(Collectors.joining("", "sources: {http: {type: http}}\nflows:\n", "")));
        for (int round = 0; round < ROUNDS; round++) {
            Child server = shell.serve("c.yaml");
            for (long end = System.nanoTime() + MILLISECONDS.toNanos(500 + random.nextInt(2500));
                    System.nanoTime() - end < 0; ) {
                send(server);
                LockSupport.parkNanos(MILLISECONDS.toNanos(30));
            }
            server.kill();
        }
        shell.headrace("run", "c.yaml", "--once", "--close-windows").expect(0);
        assertThat(shell.headrace("replay", "--where", "str:startsWith(record:stream(), 'errors.')")
                        .expect(0)
                        .out())
                .isEmpty();

        String inputs =
                "WITH orders AS (FROM read_json('%s', columns = {n: 'INT', id: 'INT', customer: 'INT', t: 'BIGINT', amount: 'DECIMAL(18,2)'})), customers AS (FROM read_json('%s')) "
                        .formatted(
                                shell.write("orders.json", orders.toString()),
                                shell.write("customers.json", customers.toString()));
        for (Case each : CASES) {
            String output = each.output().formatted(shell.path("out/" + each.flow() + "/*.json"));
            assertThat(Duck.query(inputs
                            + "FROM (((%s) EXCEPT ALL (%s)) UNION ALL ((%2$s) EXCEPT ALL (%1$s))) LIMIT 5"
                                    .formatted(output, each.expected())))
                    .as(each.flow())
                    .isEmpty();
            List<String> lines = Output.lines(shell.path("out/" + each.flow()));
            assertThat(lines).as(each.flow()).hasSizeGreaterThan(100);
            assertThat(shell.headrace("replay", "--stream", each.flow(), "--values")
                            .expect(0)
                            .out()
                            .lines()
                            .toList()
                            .equals(lines))
                    .as("the two targets of %s agree", each.flow())
                    .isTrue();
        }

        Map<String, List<String>> before = Output.byDirectory(shell.path("out"));
        Child server = shell.serve("c.yaml");
        for (Case each : CASES) {
            assertThat(server.control(each.flow() + "/rewind?replace=true&to=" + sent / 2)
                            .outcome())
                    .isEqualTo("200");
        }
        server.kill();
        shell.headrace("run", "c.yaml", "--once").expect(0);
        assertThat(Output.byDirectory(shell.path("out")).equals(before))
                .as("the output after a rewind is the same")
                .isTrue();
    }

    private void send(Child server) throws IOException {
        boolean isGone = random.nextInt(5) == 0;
        String customer = "{\"n\":%d,\"id\":%d,\"gone\":%b}\n".formatted(++sent, random.nextInt(40), isGone);
        String path = "/v1/records/customers?changeHeaders.Q_H_OPERATION=/op";
        assertThat(server.postTo(path, customer.replace("}", isGone ? ",\"op\":\"D\"}" : ",\"op\":\"I\"}"))
                        .outcome())
                .isEqualTo("200");
        customers.append(customer);
        int start = orders.length();
        for (int i = 0; i < 40; i++) {
            long millis = FIRST_MILLIS + 400L * ++sent - random.nextInt(DISORDER_MILLIS);
            orders.append("{\"n\":%d,\"id\":%d,\"customer\":%d,\"t\":%d,\"amount\":%s}\n"
                    .formatted(
                            sent,
                            random.nextInt(sent),
                            random.nextInt(40),
                            millis,
                            random.nextInt(10) == 0 ? null : BigDecimal.valueOf(random.nextInt(20_000) - 1000, 2)));
        }
        assertThat(server.post("orders", orders.substring(start)).outcome()).isEqualTo("200");
    }
}
