<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../pom.xml</relativePath>
  </parent>
  <artifactId>headrace-plugins</artifactId>
  <packaging>pom</packaging>
  <description>The parent of every plugin that has code. It holds them to the plugin API and the kit.</description>

  <properties>
    <root>${project.basedir}/../..</root>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <version>3.7.0</version>
        <executions>
          <execution>
            <id>plugin-boundary</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <message>A plugin compiles against headrace-api and headrace-kit only. Other modules may be used in its tests.</message>
                  <searchTransitive>false</searchTransitive>
                  <excludes>
                    <exclude>io.headrace</exclude>
                  </excludes>
                  <includes>
                    <include>io.headrace:headrace-api</include>
                    <include>io.headrace:headrace-kit</include>
                    <include>io.headrace:*:*:*:test</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Each module keeps its tests' dependencies in a profile like this. A build with -Dmaven.test.skip, as by bin/headrace
         or 'headrace plugin add', then neither fetches them nor lets them choose the versions that a plugin ships. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>io.headrace</groupId>
          <artifactId>headrace-rig</artifactId>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <!-- Tests of several modules together use a plugin's test servers through this jar. -->
          <plugin>
            <artifactId>maven-jar-plugin</artifactId>
            <executions>
              <execution>
                <id>test-jar</id>
                <goals>
                  <goal>test-jar</goal>
                </goals>
                <configuration>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                  <skipIfEmpty>true</skipIfEmpty>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
