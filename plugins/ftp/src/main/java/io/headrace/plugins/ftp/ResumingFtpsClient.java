package io.headrace.plugins.ftp;

import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.net.Socket;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSession;
import javax.net.ssl.SSLSocket;
import org.apache.commons.net.DefaultSocketFactory;
import org.apache.commons.net.ftp.FTPSClient;
import org.jspecify.annotations.Nullable;

/**
 * An FTPS client whose transfers resume the control connection's TLS session. Servers such as vsftpd demand that, as proof
 * that the transfer belongs to the user who logged in.
 */
final class ResumingFtpsClient extends FTPSClient {
    private final SSLContext context;

    ResumingFtpsClient(boolean isImplicit, SSLContext context) {
        super(isImplicit, context);
        this.context = context;
        setEndpointCheckingEnabled(true);
    }

    /** Asks for encrypted transfers. The library then connects plain sockets, to which this class adds TLS. */
    void protectTransfers() throws IOException {
        execPBSZ(0);
        execPROT("P");
        int controlPort = getRemotePort();
        setSocketFactory(new DefaultSocketFactory() {
            /** Java finds a session to resume by the peer's host and port, and takes the port from the plain socket. */
            @Override
            public Socket createSocket() {
                return new Socket() {
                    @Override
                    public int getPort() {
                        return controlPort;
                    }
                };
            }
        });
    }

    @Override
    protected @Nullable Socket _openDataConnection_(String command, @Nullable String argument) throws IOException {
        Socket plain = super._openDataConnection_(command, argument);
        if (plain == null) {
            return null;
        }
        try {
            SSLSession control = ((SSLSocket) _socket_).getSession();
            SSLSocket secure = (SSLSocket)
                    context.getSocketFactory().createSocket(plain, control.getPeerHost(), control.getPeerPort(), true);
            SSLParameters parameters = secure.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            // Under TLS 1.3, a shorter list would change the signature schemes, and Java would then not resume.
            if (!control.getProtocol().equals("TLSv1.3")) {
                parameters.setProtocols(new String[] {control.getProtocol()});
            }
            secure.setSSLParameters(parameters);
            secure.startHandshake();
            return secure;
        } catch (IOException | RuntimeException e) {
            Remote.close(plain);
            throw e;
        }
    }
}
