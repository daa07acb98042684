package io.headrace.plugins.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.headrace.engine.config.Secret;
import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Relay;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
    @RegisterExtension
    final LocalServer server = new LocalServer();

    @ParameterizedTest
    @EnumSource(names = {"ORACLE", "SQLSERVER", "DB2", "INFORMIX"})
    void aConnectorLoadsChecksItsSettingsAndReportsAnUnreachableServer(Connector connector) throws IOException {
        int nowhere = Relay.freePort();
        Map<String, Secret> wrong = Map.of("decimal.handling.mode", Secret.parse("roughly"));
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        new DebeziumType().verify(Configs.of(connector, nowhere, "shop", "app", "pw", "app.*", wrong)))
                .withMessageContaining("decimal.handling.mode");

        server.start(
                ("sources: {s: {type: debezium, connector: %s, host: 127.0.0.1, port: %d, database: shop, user: app,"
                                + " password: %s, tables: ['app.*'], properties: {driver.loginTimeout: 1}}}")
                        .formatted(connector.word(), nowhere, Subject.WRONG_SECRET));

        assertThat(server.awaitStalled("s"))
                .contains("127.0.0.1:" + nowhere, "Check host, port and database")
                .containsPattern("(?i)refused|could not establish|Socket connection")
                .doesNotContain(Subject.WRONG_SECRET);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "offset.storage",
                "schema.history.internal",
                "snapshot.mode",
                "transforms",
                "lsn.flush.mode",
                "database.password"
            })
    void aPropertyThatHeadraceDependsOnIsRefusedWithoutItsValue(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Configs.of(
                        Connector.ORACLE,
                        0,
                        "shop",
                        "app",
                        "pw",
                        "app.*",
                        Map.of(name, Secret.parse(Subject.WRONG_SECRET))))
                .withMessageContaining(name)
                .withMessageNotContaining(Subject.WRONG_SECRET);
    }
}
