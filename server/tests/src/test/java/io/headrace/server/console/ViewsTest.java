package io.headrace.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.testkit.Client;
import io.headrace.testkit.LocalServer;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.By;
import org.openqa.selenium.Keys;

/** The Graph and System views. With {@code -Dscreenshots}, it saves each in both themes and at a phone's width. */
class ViewsTest {
    @RegisterExtension
    static final Chromium browser = new Chromium();

    private static final String CONFIG = """
            sources: {http: {type: http, listen: "127.0.0.1:0"}}
            streams: {clicks: {retain: {age: 7d, bytes: 1GiB}}}
            flows:
              orders:
                from: [orders]
                stages:
                  - {id: price, type: expression, fields: {/gross: "${record:value('/net') * 1.25}"}, requiredFields: [/net]}
                  - {id: by-size, type: route, lanes: {large: "${record:value('/net') > 75}"}, otherwise: regular}
                targets:
                  - {id: review, type: stream, stream: to-review, lane: large}
                  - {id: lake, type: files, root: out/orders, lane: regular}
              clicks:
                from: [clicks]
                stages:
                  - {id: once, type: dedupe, key: "${record:value('/id')}", within: 1h}
                  - {id: no-bots, type: filter, keep: "${record:value('/id') % 10 != 0}"}
                targets: [{id: archive, type: files, root: out/clicks}]
              audit:
                from: [to-review]
                stages: [{id: hide-card, type: remove, fields: [/card]}]
                targets: [{id: trail, type: files, root: out/audit}]
            """;

    @RegisterExtension
    final LocalServer server = new LocalServer();

    private int sent;

    @Test
    void theGraphShowsLiveFiguresChartsAndTheRecordsOnAnEdge() throws IOException {
        server.start(CONFIG).post("orders", "{\"id\":0}");
        send();
        server.awaitDelivered("audit");
        open("#graph");
        browser.awaitText("main", "Flows 1 to 3 of 3");
        browser.tabTo("Stage price");
        browser.driver.executeScript(
                "getSelection().selectAllChildren(document.querySelector('[aria-label=\"Stage price\"] .name'))");
        await().atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(50))
                .until(() -> {
                    send();
                    return drawn("Flow audit").contains("slowest: ")
                            && drawn("Lane large").matches(".*[1-9][\\d,]*/s.*");
                });
        assertThat(drawn("Stage price")).contains("1 error");
        assertThat(browser.driver.executeScript("return [document.activeElement.ariaLabel, `${getSelection()}`]"))
                .isEqualTo(List.of("Stage price", "price"));
        assertThat(browser.driver.findElements(By.cssSelector(".edge[aria-label^='Records from source http']")))
                .map(edge -> edge.getDomAttribute("aria-label"))
                .containsExactlyInAnyOrder(
                        "Records from source http to stream orders", "Records from source http to stream clicks");
        browser.driver.executeScript("getSelection().empty()");

        browser.type(Keys.ENTER);
        browser.awaitText(".inspector", "Charts of stage price", "Records peak", "Errors peak", "Busy peak");
        assertThat(browser.text(".chart")).doesNotContain("peak 0/s");
        shoot("graph-charts");
        browser.type(Keys.ESCAPE);
        browser.press("Records from lane large to target review");
        browser.awaitText(".inspector", "Nothing is delivered", "<b>4000</b>", "\"gross\":123.75");
        assertThat(browser.text(".passed")).doesNotContain("\"net\":75,");
        shoot("graph-records");
        browser.type(Keys.ESCAPE);
        browser.driver
                .findElement(By.cssSelector("[aria-label='Records from source http to stream clicks']"))
                .click();
        browser.awaitText(".inspector", "as they are stored", "{\"id\":" + (sent - 1) + "}");
    }

    @Test
    void theGraphPagesAndFindsAmongManyFlows() throws IOException {
        server.start(IntStream.range(0, 200)
                .mapToObj(i ->
                        "f%d: {from: in%d, stages: [{type: filter, keep: true, requiredFields: [/a], onError: stop}], targets: [{type: discard}]}"
                                .formatted(i, i))
                .collect(Collectors.joining(", ", "flows: {", "}")));
        server.post("in150", "{}");
        server.awaitState("f150", "stopped");
        open("#graph");
        browser.awaitText("main", "Stalled: 1", "Flows 1 to 10 of 200");
        assertThat(browser.driver.findElements(By.cssSelector(".band"))).hasSize(10);
        browser.press("Stalled: 1");
        browser.awaitText("main", "Flows 1 to 1 of 1", "Flow f150 is stopped", "/a");
        await().untilAsserted(() -> assertThat(drawn("Flow f150")).contains("1 waiting for"));
        shoot("graph-stalled");
        browser.type(Keys.ENTER);
        browser.awaitText("main", "of 200");
        browser.press("Next");
        browser.awaitText("main", "Flows 11 to 20 of 200");
        browser.driver.findElement(By.name("find")).sendKeys("in199");
        browser.awaitText("main", "Flows 1 to 1 of 1");
        assertThat(drawn("Flow f199")).contains("running");
    }

    @Test
    void theSystemViewShowsTablesGroupsStateAndTheDisk() throws IOException {
        server.start(CONFIG);
        send();
        server.post("clicks", "{\"id\":1}");
        server.call("admin", "POST", "/v1/cursors/billing?stream=orders&seq=40", new byte[0]);
        open("#system");
        browser.awaitText("[aria-label='Captured tables']", "No source captures tables.");
        browser.awaitText("[aria-label='Consumer groups']", "billing", "orders: 60 waiting, 1 partition");
        browser.awaitText("[aria-label='Stateful stages']", "once", "clicks", "301 in, 300 out", "repeats: 1");
        browser.awaitText("[aria-label='Disk and retention']", "clicks", "KiB", "301", "7 d, at most 1.0 GiB");
        shoot("system");
    }

    @Test
    void theSystemViewFollowsACapturedTableThroughItsChangesAndAValidation() throws Exception {
        Db source = DbServer.POSTGRESQL.create();
        Db copy = DbServer.POSTGRESQL.create();
        source.run(
                "CREATE TABLE people (id int PRIMARY KEY)",
                "INSERT INTO people SELECT generate_series(1, 900)",
                "ANALYZE people");
        server.start(
                "sources: {shop: {type: postgres-cdc, tables: people, slot: %s, %s}}"
                        .formatted(source.name(), source.yaml()),
                "flows: {mirror: {from: shop, targets: [{id: copy, type: jdbc, drift: true, %s}]}}"
                        .formatted(copy.yaml()));
        open("#system");
        browser.awaitText("main", "public.people", "streaming", "900 rows", "Not validated");
        source.run("INSERT INTO people VALUES (901), (902), (903)");
        browser.awaitText("main", "3 inserts", "behind");
        server.awaitDelivered("mirror");
        copy.run("DELETE FROM people WHERE id < 3");

        browser.press("Validate public.people in mirror/copy");
        browser.awaitText("main", "903 rows · 2 missing");
        shoot("system-tables");
    }

    @Test
    void theSystemViewShowsHowFarALoadHasCome() throws IOException {
        Db source = DbServer.POSTGRESQL
                .create()
                .run(
                        "CREATE TABLE orders AS SELECT generate_series(1, 500000) AS id",
                        "ALTER TABLE orders REPLICA IDENTITY FULL",
                        "ANALYZE orders");
        server.start("sources: {shop: {type: postgres-cdc, tables: orders, slot: %s, %s}}"
                .formatted(source.name(), source.yaml()));
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(5))
                .until(() -> server.get("/console/api/system")
                                .json()
                                .at("/tables/0/loaded")
                                .asLong()
                        > 0);
        server.disk.stall();
        try {
            open("#system");
            browser.awaitText("[aria-label='Captured tables']", "loading", "of about 500,000 rows");
            shoot("system-loading");
        } finally {
            server.disk.release();
        }
    }

    @Test
    void aTraceNamesTheLanesAndSaysWhenItLacksTheState() throws IOException {
        server.startHeld(CONFIG).post("orders", "{\"net\":80}");
        server.post("clicks", "{\"id\":1}");
        open("#journal");
        browser.awaitText("tbody", "clicks");
        browser.press(server.records("orders").get(0).get("seq").asLong() + "");
        browser.awaitText("aside", "in orders");
        browser.press("Trace");
        browser.awaitText(
                "aside",
                "It puts the record in lane large",
                "Target lake (files) skipped The record is not in the lane regular.");
        assertThat(browser.text("aside")).doesNotContain("The state of");
        browser.press(server.records("clicks").get(0).get("seq").asLong() + "");
        browser.awaitText("aside", "The state of once is empty in a trace");
    }

    @Test
    void theTraceOfAnErrorRecordShowsWhatOnlyTheDatabaseCouldRefuse() throws IOException {
        Db db = Db.sqlite(server.folder().resolve("a.db")).run("CREATE TABLE orders (net int CHECK (net > 0))");
        server.start("flows: {f: {from: orders, targets: [{id: db, type: jdbc, " + db.yaml() + "}]}}")
                .post("orders", "{\"net\":-1}");
        server.awaitDelivered("f");
        open("#journal");
        browser.awaitText("tbody", "errors.f");
        browser.press(server.records("errors.f").get(0).get("seq").asLong() + "");
        browser.awaitText("aside", "in errors.f");
        browser.press("Trace");
        browser.awaitText("aside", "Target db (jdbc)", "refused it when it was delivered", "CHECK", "operation insert");
    }

    @Test
    void stepsCountEachRecordOnceThroughRetries() throws IOException {
        server.start(CONFIG).post("orders", "{\"id\":0}");
        server.disk.failOutputAt(1, 1);
        server.post("orders", orders());
        server.settle("orders");

        assertThat(server.disk.outputFailures()).isOne();
        Map<String, Integer> expected = Map.of(
                "stage_records_total{flow=\"orders\",stage=\"price\"}", 100,
                "stage_errors_total{flow=\"orders\",stage=\"price\"}", 1,
                "stage_emitted_total{flow=\"orders\",stage=\"by-size\"}", 100,
                "lane_records_total{flow=\"orders\",lane=\"large\"}", 24,
                "lane_records_total{flow=\"orders\",lane=\"regular\"}", 76,
                "target_records_total{flow=\"orders\",target=\"lake\"}", 76);
        for (Map.Entry<String, Integer> series : expected.entrySet()) {
            assertThat(server.metric("headrace_" + series.getKey()))
                    .as(series.getKey())
                    .isEqualTo(series.getValue().longValue());
        }
    }

    @Test
    void aStreamsShareOfTheDiskCoversClosedSegmentsAndOutlivesARestart() throws IOException {
        String config = "journal: {segmentBytes: 8KiB, compression: none}";
        server.start(config);
        for (int i = 0; i < 6; i++) {
            server.post("large", orders());
        }
        server.post("small", orders());
        server.stop();
        server.start(config);

        await().untilAsserted(() -> {
            JsonNode system = server.get("/console/api/system").json();
            assertThat(system.at("/journal/segments").asInt()).isGreaterThan(2);
            assertThat(system.get("unindexedBytes").asLong()).isZero();
            assertThat(system.at("/streams/0/bytes").asLong())
                    .isBetween(6L * orders().length(), 12L * orders().length());
            assertThat(system.at("/streams/1/bytes").asLong())
                    .isBetween(1L * orders().length(), 2L * orders().length());
        });
    }

    @Test
    void onlyAnAdminRunsTheStagesAgainAndThatDeliversNothing() throws IOException {
        String reader = "r".repeat(24);
        server.token = "a".repeat(24);
        server.start(
                CONFIG,
                "tokens: {r: {secret: %s, scopes: [read]}, a: {secret: %s, scopes: [admin, read, write]}}"
                        .formatted(reader, server.token));
        server.post("orders", orders());
        server.awaitDelivered("orders");

        assertThat(passed("flow/orders", "stage/orders/price")
                        .json()
                        .at("/rows/0/value")
                        .asText())
                .contains("\"net\":99")
                .doesNotContain("gross");
        assertThat(passed("stage/orders/by-size", "lane/orders/regular")
                        .json()
                        .at("/rows/0/value")
                        .asText())
                .contains("\"net\":75");
        assertThat(passed("lane/orders/large", "target/orders/review").json().get("rows"))
                .hasSize(20);
        assertThat(server.values("to-review")).hasSize(24);
        assertThat(passed("lane/orders/large", "target/orders/lake").status()).isEqualTo(404);
        server.token = reader;
        assertThat(passed("lane/orders/large", "target/orders/review").status()).isEqualTo(403);
        assertThat(server.get("/console/api/stored?stream=orders").json().get("rows"))
                .hasSize(20);
    }

    private Client.Reply passed(String from, String to) throws IOException {
        return server.get("/console/api/passed?flow=orders&from=%s&to=%s"
                .formatted(URLEncoder.encode(from, UTF_8), URLEncoder.encode(to, UTF_8)));
    }

    private static String orders() {
        return IntStream.range(0, 100)
                .mapToObj("{\"net\":%d,\"card\":\"<b>4000</b>\"}"::formatted)
                .collect(Collectors.joining());
    }

    private void send() throws IOException {
        server.post("orders", orders());
        server.post(
                "clicks",
                IntStream.range(sent, sent + 300)
                        .mapToObj("{\"id\":%d}"::formatted)
                        .collect(Collectors.joining()));
        sent += 300;
    }

    private static String drawn(String label) {
        return String.valueOf(browser.driver.executeScript(
                "return [...document.querySelectorAll(`[aria-label='${arguments[0]}'] text`)].map(text => text.textContent).join(' ')",
                label));
    }

    private void open(String view) {
        browser.driver.get("about:blank");
        browser.driver.get(server.url("admin") + "/" + view);
    }

    /** Also checks that the view does not make a phone's page scroll sideways. */
    private static void shoot(String name) throws IOException {
        boolean saves = System.getProperty("screenshots") != null;
        if (saves) {
            resize(1500, name.equals("system") ? 1100 : 820);
            browser.shoot(name);
        }
        resize(390, name.equals("system") ? 1900 : 844);
        assertThat(browser.driver.executeScript("return document.documentElement.scrollWidth <= 390"))
                .isEqualTo(true);
        if (saves) {
            browser.shoot(name + "-phone");
        }
        browser.driver.executeCdpCommand("Emulation.clearDeviceMetricsOverride", Map.of());
    }

    private static void resize(int width, int height) {
        browser.driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    }
}
