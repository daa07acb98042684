package io.headrace.plugins.ftp;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A folder on an OpenSSH of its own, whose logins start there. */
public final class SftpFolder extends ServedFolder {
    public Daemon server;
    public String fingerprint;

    @Override
    public Relay open(String name) throws IOException {
        String program = Daemon.program("sshd");
        server = new Daemon();
        folder = Files.createDirectories(server.folder.resolve("home/in")).getParent();
        for (String key : List.of("host", "user", "other")) {
            server.run(
                    "ssh-keygen",
                    "-q",
                    "-t",
                    "ed25519",
                    "-a",
                    "1",
                    "-N",
                    key.equals("user") ? "sesame" : "",
                    "-f",
                    key);
        }
        server.run("ssh-keygen", "-q", "-t", "rsa", "-b", "2048", "-N", "", "-f", "rsa");
        fingerprint = fingerprintOf("host");
        if (System.getProperty("user.name").equals("root")) {
            Files.createDirectories(Path.of("/run/sshd")); // It refuses to run as root without this.
        }
        server.write("config", """
                ListenAddress 127.0.0.1:%d
                HostKey %s/host
                HostKey %2$s/rsa
                AuthorizedKeysFile %2$s/user.pub
                PidFile none
                StrictModes no
                PasswordAuthentication no
                KbdInteractiveAuthentication no
                DisableForwarding yes
                Subsystem sftp internal-sftp
                ForceCommand internal-sftp -d %s
                """.formatted(server.port, server.folder, folder));
        server.start(program, "-D", "-e", "-f", server.folder + "/config");
        return new Relay(server.port);
    }

    public String fingerprintOf(String key) throws IOException {
        server.run("ssh-keygen", "-l", "-f", key + ".pub");
        return server.log().replaceFirst("(?s).*(SHA256:\\S+).*", "$1");
    }

    @Override
    public String keys(String address) {
        return "type: sftp, url: 'sftp://%s', user: %s, key: %s/user, passphrase: sesame, hostKey: '%s'"
                .formatted(address, System.getProperty("user.name"), server.folder, fingerprint);
    }

    @Override
    public Map<String, String> mistakes(String keys) throws IOException {
        return Map.of(
                keys.replace("/user, passphrase: sesame", "/other"),
                "it refused the login",
                keys.replace("path: in", "path: lost"),
                "/lost/ does not exist",
                keys.replace(fingerprint, "SHA256:" + "A".repeat(43)),
                "its host key " + fingerprint + " or " + fingerprintOf("rsa") + " is not the one in hostKey",
                keys.replace("hostKey: '" + fingerprint + "'", "knownHosts: none"),
                "its host key " + fingerprint + " cannot be checked, since");
    }
}
