package io.headrace.plugins.ftp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.HostKey;
import com.jcraft.jsch.HostKeyRepository;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.JSchAlgoNegoFailException;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.KeyPair;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.UserInfo;
import io.headrace.engine.HeadraceException;
import io.headrace.kit.Digests;
import io.headrace.kit.IoErrors;
import io.headrace.kit.format.Utf8Input;
import io.headrace.kit.remote.Remote;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Logs in to a server once its key has been checked. Nothing turns that check off. */
final class SshLogin implements HostKeyRepository {
    /** The kinds of host key to ask for in turn, after whichever the client prefers. */
    private static final List<String> KINDS =
            List.of("", "ecdsa-sha2-nistp256,ecdsa-sha2-nistp384,ecdsa-sha2-nistp521", "rsa-sha2-512,rsa-sha2-256");

    private final @Nullable String pinned;
    private final HostKeyRepository known;
    /** The fingerprints of the keys that were shown and refused. */
    private final Set<String> refused = new LinkedHashSet<>();

    private boolean isRefused;

    private SshLogin(@Nullable String pinned, HostKeyRepository known) {
        this.pinned = pinned;
        this.known = known;
    }

    /** A key that cannot be used is an {@link IllegalArgumentException}. */
    static JSch client(SftpType.Config config) {
        JSch client = new JSch();
        if (config.key() == null) {
            return client;
        }
        try {
            byte[] key = (Utf8Input.readString(config.key())
                                    .replaceAll("\\h*\\R\\s*?(?=\\R|\\S|$)", "\n")
                                    .strip()
                            + "\n")
                    .getBytes(UTF_8);
            byte[] phrase = config.passphrase() == null
                    ? null
                    : config.passphrase().reveal().getBytes(UTF_8);
            KeyPair pair = KeyPair.load(client, key.clone(), null);
            if (pair.isEncrypted() && (phrase == null || !pair.decrypt(phrase.clone()))) {
                throw new IllegalArgumentException(
                        phrase == null
                                ? "key: " + config.key() + " is encrypted. Set passphrase to its own."
                                : "passphrase does not open " + config.key() + ". Check it.");
            }
            client.addIdentity("key", key, null, phrase);
            return client;
        } catch (IOException e) {
            throw new IllegalArgumentException("key: " + IoErrors.describe(e), e);
        } catch (JSchException
                | HeadraceException e) { // The library's message is left out, since it may quote the key.
            throw new IllegalArgumentException(
                    "key: " + config.key() + " is not a private key. Name the file without .pub.");
        }
    }

    static Session open(SftpType.Config config) throws JSchException, IOException {
        JSch client = client(config);
        if (config.hostKey() == null && Files.exists(config.knownHosts())) {
            String hosts = Utf8Input.readString(config.knownHosts()).replaceAll("\\R", "\n");
            client.setKnownHosts(new ByteArrayInputStream(hosts.getBytes(UTF_8)));
        }
        SshLogin guard = new SshLogin(config.hostKey(), client.getHostKeyRepository());
        // A server shows one of its keys, and the fingerprint does not say of which kind the right one is.
        for (String kinds : config.hostKey() == null ? List.of("") : KINDS) {
            try {
                return guard.connect(client, config, kinds);
            } catch (JSchAlgoNegoFailException e) {
                if (guard.refused.isEmpty()) {
                    throw e;
                }
            } catch (JSchException e) {
                if (!guard.isRefused) {
                    throw e;
                }
            }
        }
        throw new Remote.Trouble("its host key " + String.join(" or ", guard.refused)
                + (config.hostKey() != null
                        ? " is not the one in hostKey"
                        : Files.exists(config.knownHosts())
                                ? " is not the one in " + config.knownHosts()
                                : " cannot be checked, since " + config.knownHosts() + " does not exist")
                + ". Ask its owner whether that is right, and only then set hostKey to it.");
    }

    private Session connect(JSch client, SftpType.Config config, String kinds) throws JSchException {
        isRefused = false;
        Session session = client.getSession(
                config.user(), config.url().host(), config.url().portOr(22));
        Optional.ofNullable(config.password())
                .ifPresent(password -> session.setPassword(password.reveal().getBytes(UTF_8)));
        session.setHostKeyRepository(this);
        if (!kinds.isEmpty()) {
            session.setConfig("server_host_key", kinds);
        }
        session.setConfig("StrictHostKeyChecking", "yes");
        session.setConfig("PreferredAuthentications", "publickey,password,keyboard-interactive");
        session.setDaemonThread(true);
        session.setServerAliveInterval((int) Remote.TIMEOUT.toMillis());
        session.connect((int) Remote.TIMEOUT.toMillis());
        return session;
    }

    static @Nullable String explain(Throwable failure) {
        return failure instanceof JSchException
                        && String.valueOf(failure.getMessage()).startsWith("Auth ")
                ? "it refused the login. Check user, and password or key."
                : null;
    }

    @Override
    public int check(String host, byte[] key) {
        String fingerprint = fingerprint(key);
        int verdict = pinned == null ? known.check(host, key) : pinned.equals(fingerprint) ? OK : NOT_INCLUDED;
        isRefused = verdict != OK;
        if (isRefused) {
            refused.add(fingerprint);
        }
        return verdict == OK ? OK : NOT_INCLUDED;
    }

    @Override
    public void add(HostKey key, UserInfo user) {}

    @Override
    public void remove(String host, String type) {}

    @Override
    public void remove(String host, String type, byte[] key) {}

    @Override
    public String getKnownHostsRepositoryID() {
        return "headrace";
    }

    @Override
    public HostKey[] getHostKey() {
        return known.getHostKey();
    }

    @Override
    public HostKey[] getHostKey(String host, String type) {
        return known.getHostKey(host, type);
    }

    private static String fingerprint(byte[] key) {
        return "SHA256:"
                + Base64.getEncoder()
                        .withoutPadding()
                        .encodeToString(Digests.sha256().digest(key));
    }
}
