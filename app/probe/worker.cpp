#include "app/probe/worker.h"

#include "app/probe/report.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace rackglass::probe {
namespace {

void showOnly(const std::vector<std::string>& uuids)
{
    std::string list;
    for (const std::string& uuid : uuids)
        list += (list.empty() ? "" : ",") + uuid;
    if (!list.empty())
        setenv("CUDA_VISIBLE_DEVICES", list.c_str(), 1);
    // Else a kernel is loaded at its first launch, when the memory for that may all be taken.
    setenv("CUDA_MODULE_LOADING", "EAGER", 1);
}

} // namespace

Worker::Worker(const std::vector<std::string>& uuids, const std::function<void()>& work)
    : uuid(uuids.size() == 1 ? uuids.front() : "")
{
    const pid_t parent = getpid();
    std::array<int, 2> ends{};
    m_process = pipe(ends.data()) == 0 ? fork() : -1;
    if (m_process < 0)
        throw Stop(Verdict::SetupProblem, std::format("Cannot start a process: {}", std::strerror(errno)));
    if (m_process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        showOnly(uuids);
        try {
            if (getppid() == parent)
                work();
        } catch (const Stop& stop) {
            Line("excuse").add("text", stop.what()).send();
        } catch (const std::exception& error) {
            // Unwinding further would destroy this copy of the other workers, and so kill them.
            Line("excuse").add("text", error.what()).send();
        }
        _exit(0);
    }
    close(ends[1]);
    m_output = ends[0];
    fcntl(m_output, F_SETFL, O_NONBLOCK);
}

Worker::~Worker()
{
    // It is not waited for: one that hangs in the driver does not die.
    if (m_process > 0)
        kill(m_process, SIGKILL);
    close(m_output);
}

std::vector<std::string> Worker::takeLines()
{
    std::array<char, 65536> buffer; // NOLINT(*-member-init)
    const ssize_t length = read(m_output, buffer.data(), buffer.size());
    m_isDrained = length == 0;
    m_unread.append(buffer.data(), size_t(std::max<ssize_t>(length, 0)));
    std::vector<std::string> lines;
    for (size_t end = 0; (end = m_unread.find('\n')) != std::string::npos; m_unread.erase(0, end + 1))
        lines.push_back(m_unread.substr(0, end));
    return lines;
}

std::optional<std::string> Worker::ending()
{
    int status = 0;
    if (!m_isDrained || waitpid(m_process, &status, WNOHANG) != m_process)
        return std::nullopt;
    m_process = 0;
    return WIFSIGNALED(status)        ? strsignal(WTERMSIG(status))
           : WEXITSTATUS(status) == 0 ? ""
                                      : std::format("exit status {}", WEXITSTATUS(status));
}

} // namespace rackglass::probe
