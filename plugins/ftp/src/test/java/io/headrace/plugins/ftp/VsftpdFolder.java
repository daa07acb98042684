package io.headrace.plugins.ftp;

import io.headrace.rig.Daemon;
import io.headrace.testkit.Relay;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;

/** A folder on a vsftpd of its own, whose listings have no seconds. It runs as the tests' user, for anonymous logins. */
public final class VsftpdFolder extends ServedFolder {
    public Daemon server;

    private final String settings;

    public VsftpdFolder(String settings) {
        this.settings = settings;
    }

    @Override
    public Relay open(String name) throws IOException {
        String program = Daemon.program("vsftpd");
        server = new Daemon();
        folder = Files.createDirectories(server.folder.resolve("home/in")).getParent();
        server.certify("tls", "IP:127.0.0.1");
        server.write("config", """
                listen=YES
                listen_address=127.0.0.1
                listen_port=%d
                run_as_launching_user=YES
                seccomp_sandbox=NO
                anonymous_enable=YES
                anon_root=%s
                anon_world_readable_only=NO
                write_enable=YES
                anon_mkdir_write_enable=YES
                anon_other_write_enable=YES
                allow_anon_ssl=YES
                rsa_cert_file=%s/tls.pem
                rsa_private_key_file=%3$s/tls.key
                %s
                """.formatted(server.port, folder, server.folder, settings));
        server.start(program, server.folder + "/config");
        return new Relay(server.port);
    }

    @Override
    public String keys(String address) {
        return "type: ftp, url: 'ftp://" + address + "'";
    }

    @Override
    public Map<String, String> mistakes(String keys) {
        return Map.of(
                keys + ", user: till",
                "Check user and password",
                keys.replace("path: in", "path: lost"),
                "/lost/ does not exist");
    }
}
