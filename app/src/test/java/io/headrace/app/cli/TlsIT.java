package io.headrace.app.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.headrace.app.rig.Child;
import io.headrace.app.rig.Shell;
import io.headrace.engine.config.Secret;
import io.headrace.ingest.access.TlsSettings;
import io.headrace.testkit.Needs;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Certificates from OpenSSL, and its own client and curl against every listener. */
class TlsIT {
    private static final String CERTIFICATES = """
            for ca in ca stranger; do openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=$ca -keyout $ca.key -out $ca.pem; done
            issue() { openssl req -x509 -new -key $1.key -subj /CN=$1 -CA $2.pem -CAkey $2.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:false -out $1.pem; }
            openssl genrsa -traditional -out server.key 2048; issue server ca
            openssl ecparam -name prime256v1 -genkey -out renewed.key; issue renewed ca
            openssl genpkey -algorithm ed25519 -out client.key; issue client ca
            cp client.key forged.key; issue forged stranger
            openssl rand -hex 24 >token; chmod 600 token
            """;

    private static final String CONFIG = """
            tokens: {all: {secret: "${runtime:loadResource('token', true)}", scopes: [write, admin]}}
            admin: {tls: {cert: server.pem, key: server.key}}
            sources:
              http: {type: http, tls: {cert: server.pem, key: server.key, clientCa: ca.pem}}
              tcp: {type: tcp, anonymous: true, tls: {cert: server.pem, key: server.key}}
            """;

    @RegisterExtension
    final Shell shell = new Shell();

    @BeforeEach
    void makeCertificates() throws IOException {
        Needs.program("openssl");
        shell.sh(CERTIFICATES).expect(0);
        shell.write("config.yaml", CONFIG);
    }

    @Test
    void everyListenerSpeaksTlsAndTheCommandsDoToo() throws IOException {
        Needs.programs("curl", "socat");
        Child server = shell.serve("config.yaml");
        String http = "https://" + server.address("http");
        String curl =
                "curl -sS --cacert ca.pem -H \"Authorization: Bearer $(cat token)\" -d 1 " + http + "/v1/records/s ";
        shell.write("in.json", "2");

        assertThat(shell.sh(curl + "--cert client.pem --key client.key")
                        .expect(0)
                        .out())
                .contains("\"count\":1");
        assertThat(shell.sh(curl).status()).isNotZero();
        assertThat(shell.sh(curl + "--cert forged.pem --key forged.key").status())
                .isNotZero();
        assertThat(shell.sh(curl.replace("https", "http")).expect(0).out()).contains("speaks TLS");

        String send = "headrace send in.json --stream s --url " + http + " --cert client.pem --cert-key client.key ";
        shell.sh(send + "--cacert ca.pem --token-file token").expect(0);
        assertThat(shell.sh(send + "--cacert ca.pem").expect(1).err()).contains("HEADRACE_TOKEN");
        assertThat(shell.sh(send + "--token-file token").expect(1).err())
                .contains("--cacert")
                .doesNotContain("Retrying");

        shell.sh(
                        "echo 3 | socat -t 60 - openssl:$1,cafile=ca.pem",
                        server.address("tcp").toString())
                .expect(0);
        assertThat(shell.sh(
                                "printf 'HEADRACE 1\\n4' | socat -t 60 - openssl:$1,cafile=ca.pem",
                                server.address("tcp").toString())
                        .expect(0)
                        .out())
                .isEqualTo("ready 0\nok 1 4\n");

        assertThat(shell.headrace("status").expect(0).out()).containsPattern("durableSeq: +4");
        assertThat(shell.sh(
                                "headrace status --admin https://$1 --cacert ca.pem",
                                server.address("admin").toString())
                        .expect(1)
                        .err())
                .contains("token");
        assertThat(shell.headrace("replay", "--values").expect(0).out()).isEqualTo("1\n2\n3\n4\n");
        assertThat(server.terminate().expect(0).err())
                .contains("failed a TLS handshake")
                .doesNotContain(Files.readString(shell.path("token")).strip(), "\tat ");
    }

    @Test
    void aPlainSenderGetsNoCleanCloseOfTlsForLinesThatWereRefused() throws Exception {
        shell.write("config.yaml", CONFIG.replace("anonymous: true, ", ""));
        Child server = shell.serve("config.yaml");
        JdkSslContext trusting = (JdkSslContext) SslContextBuilder.forClient()
                .trustManager(shell.path("ca.pem").toFile())
                .build();

        try (Socket socket = trusting.context()
                .getSocketFactory()
                .createSocket(
                        InetAddress.getLoopbackAddress(), server.address("tcp").port())) {
            socket.getOutputStream().write("1\n".getBytes(UTF_8));
            assertThatThrownBy(() -> socket.getInputStream().readAllBytes()).hasMessageContaining("reset");
        }
    }

    @Test
    void takesUpNewFilesAndKeepsTheOldWhileTheyDoNotFit() throws IOException {
        Child server = shell.serve("config.yaml");
        String subject = "openssl s_client -connect " + server.address("admin") + " </dev/null | grep ^subject";

        shell.sh("cp renewed.pem server.pem").expect(0);
        await().until(() -> server.err().contains("is not the key of"));
        assertThat(shell.sh(subject).expect(0).out()).contains("server");
        shell.headrace("status").expect(0);

        shell.sh("cp renewed.key next; mv next server.key").expect(0);
        await().until(() -> shell.sh(subject).expect(0).out().contains("renewed"));
        shell.headrace("status").expect(0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '#',
            value = {
                "sed -i 's/$/\\r/; 1s/^/\\xef\\xbb\\xbf/' server.pem server.key #",
                "openssl x509 -text -in server.pem | sed 's/^/  /' | cat - server.key ca.pem >both && mv both server.pem #",
                "openssl pkey -aes256 -passout pass:pw -in server.key -out e && mv e server.key #",
                "openssl rsa -traditional -aes256 -passout pass:pw -in server.key -out e && mv e server.key #",
                "openssl pkey -aes256 -passout pass:other -in server.key -out e && mv e server.key # Check keyPassword",
                "cp client.key server.key # is not the key of",
                "cp server.pem server.key # holds no private key",
                "head -5 server.pem >e && mv e server.pem # is cut off",
                "rm server.pem # does not exist"
            })
    void readsFilesAsPeopleSaveThemOrSaysWhatIsWrong(String change, String problem) throws IOException {
        shell.sh(change).expect(0);
        TlsSettings settings =
                new TlsSettings(shell.path("server.pem"), shell.path("server.key"), Secret.parse("pw"), null);

        if (problem == null) {
            assertThat(settings.load().isServer()).isTrue();
        } else {
            assertThatThrownBy(settings::load).hasMessageContainingAll("server.", problem);
        }
    }
}
