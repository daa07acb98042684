package io.headrace.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.headrace.testkit.LocalServer;
import io.headrace.testkit.Needs;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AccessTest {
    private static final String TOKENS = """
            tokens:
              till: {secret: till-till-till-till-till, scopes: [write], streams: ["orders*"]}
              clerk: {secret: clerk-clerk-clerk-clerk, scopes: [read], streams: ["orders*"]}
              boss: {secret: boss-boss-boss-boss-boss, scopes: [admin, write]}
            """;
    private static final String TILL = "till-till-till-till-till";
    private static final String CLERK = "clerk-clerk-clerk-clerk";
    private static final String BOSS = "boss-boss-boss-boss-boss";

    @RegisterExtension
    final LocalServer server = new LocalServer();

    @Test
    void eachTokenDoesOnlyWhatItsScopesAllow() throws Exception {
        server.start("sources: {kafka: {type: kafka-server, listen: 0}}", TOKENS).token = BOSS;
        send(as(BOSS), "wages").get();
        send(as(TILL), "orders").get();
        server.call("admin", "POST", "/v1/groups/payroll/reset?to=earliest&stream=wages", new byte[0]);

        assertThat(as(CLERK).values("orders")).containsExactly("1");
        Scenarios.assertRefused(send(as(TILL), "wages"), TopicAuthorizationException.class);
        Scenarios.assertRefused(send(as(CLERK), "orders"), AuthorizationException.class);
        Scenarios.assertRefused(send(new Clients(address()), "orders"), AuthorizationException.class);
        Scenarios.assertRefused(send(as("wrong"), "orders"), SaslAuthenticationException.class);
        assertThatThrownBy(() -> as(TILL).values("orders")).isInstanceOf(TopicAuthorizationException.class);
        assertThatThrownBy(() -> as(CLERK).values("wages")).isInstanceOf(TopicAuthorizationException.class);
        try (Admin clerk = as(CLERK).admin();
                Admin boss = as(BOSS).admin()) {
            assertThat(clerk.listTopics().names().get()).containsExactly("orders");
            assertThat(clerk.listGroups().all().get()).isEmpty();
            assertThat(boss.listGroups().all().get()).hasSize(1);
            Scenarios.assertRefused(clerk.listConsumerGroupOffsets("payroll").all(), GroupAuthorizationException.class);
            Scenarios.assertRefused(
                    clerk.deleteConsumerGroups(List.of("payroll")).all(), GroupAuthorizationException.class);
            boss.deleteConsumerGroups(List.of("payroll")).all().get();
        }
        assertThat(server.values("orders")).containsExactly("1");
    }

    @Test
    void kcatLogsInOverTls() throws Exception {
        Path certificate = server.folder().resolve("cert.pem");
        RealClient.run(
                List.of(
                        Needs.program("openssl").toString(),
                        "req",
                        "-x509",
                        "-newkey",
                        "rsa:2048",
                        "-nodes",
                        "-subj",
                        "/CN=127.0.0.1",
                        "-addext",
                        "subjectAltName=IP:127.0.0.1",
                        "-keyout",
                        server.folder().resolve("key.pem").toString(),
                        "-out",
                        certificate.toString()),
                "");
        server.start("sources: {kafka: {type: kafka-server, listen: 0, tls: {cert: cert.pem, key: key.pem}}}", TOKENS);
        String kcat = Needs.program("kcat") + " -b " + address()
                + " -t orders -X security.protocol=SASL_SSL -X sasl.mechanism=PLAIN -X sasl.username=any -X ssl.ca.location="
                + certificate + " -X sasl.password=";

        RealClient.run(List.of((kcat + TILL + " -P").split(" ", -1)), "1\n2\n");

        assertThat(RealClient.run(List.of((kcat + CLERK + " -C -e").split(" ", -1)), ""))
                .isEqualTo("1\n2");
    }

    @Test
    void offLoopbackItNeedsTokens() {
        assertThatThrownBy(() -> server.start("sources: {kafka: {type: kafka-server, listen: '0.0.0.0:0'}}"))
                .hasMessageContaining("sources.kafka.listen")
                .hasMessageContaining("token");
    }

    private static Future<?> send(Clients clients, String topic) {
        try (var producer = clients.producer("enable.idempotence", false)) {
            return producer.send(new ProducerRecord<>(topic, Clients.bytes("1")));
        }
    }

    private Clients as(String secret) {
        return new Clients(
                address(),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "PLAIN",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.plain.PlainLoginModule required username=\"any\" password=\"" + secret
                        + "\";");
    }

    private String address() {
        return server.address("kafka").toString();
    }
}
