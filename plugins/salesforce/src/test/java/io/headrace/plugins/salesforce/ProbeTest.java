package io.headrace.plugins.salesforce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.kit.config.Settings;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Logins and probes, against the stand-in. */
class ProbeTest {
    private final StandInOrg org = new StandInOrg();

    ProbeTest() throws IOException {}

    @AfterEach
    void stopOrg() {
        org.close();
    }

    @Test
    void aProbeOfAQueryReadsNoRowAndCreatesNoJob() throws IOException {
        org.insert(1);
        assertThat(probeQuery("bulk", "true"))
                .isEqualTo("logged in to the org " + StandInOrg.ID
                        + ", and can query Account; 0 of 15000 daily API requests are used");
        assertThat(org.jobsCreated).hasValue(0);
        assertThat(org.requests)
                .filteredOn(request -> request.contains("SELECT"))
                .singleElement()
                .asString()
                .endsWith("LIMIT+0");
        org.failure = Map.entry(403, "API_DISABLED_FOR_ORG");
        org.failing = request -> request.contains("/jobs/");
        assertThatThrownBy(() -> probeQuery("bulk", "true"))
                .hasMessageContainingAll(org.address(), "API_DISABLED_FOR_ORG", "API Enabled");
    }

    @Test
    void aProbeOfChangeEventsDoesNotSubscribe() throws IOException {
        try (StandInEventBus bus = new StandInEventBus(org)) {
            CdcSourceType.Config config =
                    Settings.of(CdcSourceType.Config.class, keys("pubsubUrl", "http://127.0.0.1:" + bus.port()));
            assertThat(new CdcSourceType().probe(config).orElseThrow()).contains("may subscribe to /data/ChangeEvents");
            bus.maySubscribe = false;
            assertThatThrownBy(() -> new CdcSourceType().probe(config))
                    .hasMessageContainingAll("may not subscribe", "View All");
            assertThat(bus.subscriptions).hasValue(0);
        }
    }

    @Test
    void logsInWithARefreshTokenOrASignedAssertion(@TempDir Path folder) throws Exception {
        assertThat(probeQuery("clientSecret", null, "refreshToken", StandInOrg.SECRET))
                .startsWith("logged in");
        KeyPairGenerator keys = KeyPairGenerator.getInstance("RSA");
        keys.initialize(1024);
        KeyPair pair = keys.generateKeyPair();
        org.certificate = pair.getPublic();
        String label = "PRIVATE KEY-----\n";
        Path file = Files.writeString(
                folder.resolve("key.pem"),
                "-----BEGIN " + label
                        + Base64.getMimeEncoder()
                                .encodeToString(pair.getPrivate().getEncoded()) + "\n-----END " + label);
        assertThat(probeQuery("clientSecret", null, "privateKey", file.toString(), "user", "reader@example.com"))
                .startsWith("logged in");
        assertThatThrownBy(() ->
                        probeQuery("clientSecret", null, "privateKey", file.toString(), "user", "other@example.com"))
                .hasMessageContaining("authorised for the app")
                .hasMessageNotContaining("eyJ");
        Files.writeString(file, "no key");
        assertThatThrownBy(() -> JwtAssertion.readKey(file)).hasMessageContaining("openssl pkcs8");
    }

    @Test
    void credentialsFollowNoRedirect() throws IOException {
        try (StandInOrg other = new StandInOrg()) {
            org.failure = Map.entry(307, "http://" + other.address() + "/services/oauth2/token");
            for (String method : List.of("POST", "GET")) {
                org.failing = request -> request.startsWith(method);
                assertThatThrownBy(this::probeQuery).hasMessageContaining("HTTP 307");
            }
            assertThat(other.requests).isEmpty();
        }
    }

    @Test
    void theTokenGoesToTheInstanceThatTheLoginNames() throws IOException {
        try (Relay instance = new Relay(org.port())) {
            org.instanceUrl = "http://" + instance.address();
            assertThat(probeQuery()).startsWith("logged in");
            assertThat(instance.connections()).isEqualTo(2);
        }
    }

    @Test
    void aConfigThatCannotWorkIsRefusedBeforeAnyConnection() {
        Map.of(
                        List.of("url", "http://example.invalid"), "unencrypted",
                        List.of("object", "Account WHERE"), "not an API name",
                        List.of("user", "u"), "belong together",
                        List.of("apiVersion", "v62"), "like 62.0")
                .forEach((mistake, words) -> assertThatThrownBy(() -> queryConfig(mistake.toArray(String[]::new)))
                        .hasMessageContaining(words));
    }

    private String probeQuery(String... changes) throws IOException {
        return new QuerySourceType().probe(queryConfig(changes)).orElseThrow();
    }

    private QuerySourceType.Config queryConfig(String... changes) {
        Map<String, String> keys = keys(changes);
        keys.putIfAbsent("object", "account");
        return Settings.of(QuerySourceType.Config.class, keys);
    }

    /** The login's keys, with these names set to these values. A null removes a key. */
    private Map<String, String> keys(String... changes) {
        Map<String, String> keys = new HashMap<>(
                Map.of("url", "http://" + org.address(), "clientId", "app", "clientSecret", StandInOrg.SECRET));
        for (int i = 0; i < changes.length; i += 2) {
            keys.put(changes[i], changes[i + 1]);
        }
        keys.values().removeIf(Objects::isNull);
        return keys;
    }
}
