package io.headrace.plugins.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.kit.record.TableAttributes;
import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import io.headrace.rig.Lake;
import io.headrace.rig.Seaweed;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import io.headrace.testkit.TargetSuite;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The suite that every target passes, on a REST catalog with S3 storage, and the other kinds of catalog. */
class CatalogsTest extends TargetSuite<CatalogsTest.RestTable> {
    static final class RestTable extends Destination {
        private final Lake lake;

        RestTable() throws IOException {
            relay = new Relay(Seaweed.server().catalogPort(), request -> request.contains("add-snapshot"));
            lake = Seaweed.server().rest(address());
        }

        @Override
        public String keys() {
            return lake.keys() + ", schema: " + name + ", commitInterval: 50ms";
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public boolean isOrdered() {
            return false;
        }

        @Override
        public List<String> values() {
            return rows("in");
        }

        @Override
        public String colourKeys() {
            return ", keys: [n]";
        }

        @Override
        public void assertColoured() {
            assertThat(values()).containsExactly("{\"n\":1}");
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry(TableAttributes.TYPES, "not JSON");
        }

        @Override
        public Map<String, String> mistakes() {
            return Map.of(
                    keys().replaceFirst("secretKey: [\\w-]+", "secretKey: " + WRONG_SECRET),
                    "secretKey",
                    "type: iceberg, warehouse: lake, catalog: 'jdbc:postgresql://127.0.0.1:port/db?password="
                            + WRONG_SECRET + "'",
                    "Check catalog");
        }

        private List<String> rows(String table) {
            return lake.ask("", "catalog.table_exists('%s.%s')".formatted(name, table))
                            .asBoolean()
                    ? lake.rows(name + "." + table)
                    : List.of();
        }
    }

    @Override
    protected RestTable newDestination() throws IOException {
        return new RestTable();
    }

    @Test
    void aCommitWhoseAnswerIsLostIsNotRepeated() throws IOException {
        start("", "");
        post(1, 10);
        awaitNumbers(10, false);
        destination.relay.dropNextReply();
        post(11, 20);
        server.awaitDelivered("f");

        assertThat(destination.relay.hasDropped()).isTrue();
        awaitNumbers(20, false);
    }

    @Test
    void aJdbcCatalogCanKeepItsTablesInS3() throws IOException {
        Lake lake = Seaweed.server().bucket(server.folder().resolve("catalog.db"));
        server.start("flows: {f: {from: in, targets: [{" + lake.keys() + ", keys: [n], commitInterval: 50ms}]}}");
        post(1, 10);
        server.awaitDelivered("f");
        post(10, 11);
        server.awaitDelivered("f");

        destination.assertHas(Subject.numbers(lake.rows("in")), 11, false);
    }

    @Test
    void theCatalogCanBeInPostgres() throws IOException {
        Db catalog = DbServer.POSTGRESQL.create();
        server.start("flows: {f: {from: in, targets: [{type: iceberg, warehouse: lake, catalog: '" + catalog.url()
                + "', user: " + catalog.user() + ", commitInterval: 50ms}]}}");
        post(1, 3);
        server.awaitDelivered("f");

        String metadata = catalog.one(
                "SELECT metadata_location FROM iceberg_tables WHERE catalog_name = 'headrace' AND table_name = 'in'");
        destination.assertHas(
                Subject.numbers(Lake.texts(Lake.in(server.folder())
                        .ask(
                                "",
                                "rows(__import__('pyiceberg.table').table.StaticTable.from_metadata('" + metadata
                                        + "'))"))),
                3,
                false);
    }
}
