#pragma once

#include "models/net/http.h"
#include "models/net/resolver.h"

#include <array>
#include <curl/curl.h>

namespace rackglass {

/// One libcurl handle and its buffer, used for one request after another.
class Transfer
{
public:
    /// `oversize` counts the bytes that all transfers together hold beyond an ordinary reply.
    Transfer(const std::string& caFile, size_t& oversize);
    ~Transfer();
    Q_DISABLE_COPY_MOVE(Transfer)

    CURL* handle() const { return m_handle; }

    void prepare(const HttpRequest& request, const Addresses& addresses, const std::string& tunnel,
                 bool keepConnection);
    HttpReply reply(CURLcode code) const;
    /// Where the reply points, if it is a redirect.
    QUrl redirect() const;
    /// Forgets the reply, and unless told to keep it, returns its memory if there was much.
    void clear(bool keepsMemory);

private:
    static size_t receive(const char* data, size_t size, size_t count, void* self);
    QString describe(CURLcode code) const;
    Outage outage(CURLcode code) const;
    Contact contact(CURLcode code) const;

    CURL* m_handle;
    curl_slist* m_headers;
    curl_slist* m_postHeaders;
    curl_slist* m_ownHeaders = nullptr;
    curl_slist* m_addresses = nullptr;
    std::array<char, CURL_ERROR_SIZE> m_detail{};
    std::string m_body;
    std::function<void(std::string_view)> m_received;
    size_t& m_oversize;
    Duration m_timeout{};
    bool m_crowdedOut = false;
    bool m_isTunnelled = false;
};

} // namespace rackglass
