<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-optional</artifactId>
    <version>0.1.0</version>
    <relativePath>../optional.xml</relativePath>
  </parent>
  <artifactId>headrace-mqtt</artifactId>
  <description>The MQTT source.</description>

  <properties>
    <client.netty.version>4.1.140.Final</client.netty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.hivemq</groupId>
      <artifactId>hivemq-mqtt-client</artifactId>
      <version>1.4.2</version>
    </dependency>
    <!-- The client's own Netty, which is loaded apart from the server's. The codec is for WebSocket. -->
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <version>${client.netty.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
      <version>${client.netty.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>${client.netty.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- In these tests the client shares a class path with the server, so it gets the server's Netty. KillIT runs it with its own. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <classpathDependencyExcludes>io.netty:*</classpathDependencyExcludes>
          <additionalClasspathDependencies>
            <dependency>
              <groupId>io.netty</groupId>
              <artifactId>netty-all</artifactId>
              <version>${netty.version}</version>
              <exclusions>
                <exclusion>
                  <groupId>io.netty</groupId>
                  <artifactId>netty-codec-native-quic</artifactId>
                </exclusion>
                <!-- The plugin gives the client an NIO event loop, and the client would pick an epoll channel if it found one. -->
                <exclusion>
                  <groupId>io.netty</groupId>
                  <artifactId>netty-transport-native-epoll</artifactId>
                </exclusion>
              </exclusions>
            </dependency>
          </additionalClasspathDependencies>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
