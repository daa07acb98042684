package io.headrace.plugins.ftp;

import io.headrace.engine.config.Described;
import io.headrace.engine.config.Secret;
import io.headrace.engine.config.Setting;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.StandIn;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.FolderProbes;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.remote.ServerUrl;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code type: sftp}. */
public final class SftpType extends Described<SftpType.Config> implements PollingType<SftpType.Config> {
    /** The config of an {@code sftp} source. */
    public record Config(
            @Setting(doc = "The server, as sftp://host:22.") @StandIn(before = "sftp://")
            ServerUrl url,

            @Setting(doc = "The folder to read. A relative one starts at the user's home.", fallback = ".")
            String path,

            @Setting(doc = "The user to log in as.") String user,

            @Setting(doc = "Its password.", optional = true) @Nullable
            Secret password,

            @Setting(doc = "The file of its private key.", optional = true) @Nullable
            Path key,

            @Setting(doc = "That key's passphrase.", optional = true) @Nullable
            Secret passphrase,

            @Setting(doc = "The fingerprint of the server's key, as SHA256:... from ssh-keygen -l.", optional = true)
            @Nullable
            String hostKey,

            @Setting(doc = "Without hostKey, the file that has the server's key.", fallback = "~/.ssh/known_hosts")
            Path knownHosts,

            @Setting(doc = RemoteOptions.SETTLE_DOC, fallback = "5s")
            Duration settle,

            @Setting(doc = "") RemoteOptions options) {
        public Config {
            FileServer.check(url, "sftp");
            options.checkFolder(path);
            if (password == null && key == null) {
                throw new IllegalArgumentException("it needs a password or a key to log in with. Set one of them.");
            }
            if (hostKey != null && !hostKey.matches("SHA256:[A-Za-z0-9+/]{43}")) {
                throw new IllegalArgumentException(
                        "hostKey is not a fingerprint. Give SHA256: and the 43 characters that ssh-keygen -l prints after it.");
            }
        }
    }

    public SftpType() {
        super("sftp", Config.class, "Reads whole files as they appear on an SFTP server, oldest first. Exactly once.");
    }

    @Override
    public void verify(Config config) {
        SshLogin.client(config);
    }

    @Override
    public Source create(Config config, Inlet inlet) throws IOException {
        return FileTransfers.installed()
                .source(
                        config.path(),
                        config.settle(),
                        config.options(),
                        inlet,
                        remote(config),
                        () -> new SftpServer(config));
    }

    @Override
    public Optional<String> probe(Config config) throws IOException {
        return FolderProbes.listing(remote(config), () -> new SftpServer(config), config.path());
    }

    private static Remote remote(Config config) {
        return new Remote("The server " + config.url(), SshLogin::explain);
    }
}
