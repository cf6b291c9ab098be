// The Korean of text that both apps show.
export default {
  'The server cannot be reached. Check your connection.': '서버에 연결할 수 없습니다. 네트워크를 확인해 주세요.',
  'The server cannot answer just now. Try again shortly.': '지금은 서버가 응답하지 않습니다. 잠시 후 다시 시도해 주세요.',
  'Too many tries. Wait a moment, then try again.': '요청이 너무 많습니다. 잠시 후 다시 시도해 주세요.',
  'This does not exist, or has been removed.': '존재하지 않거나 삭제된 항목입니다.',
  'Your role does not allow this.': '권한이 없습니다.',
  'This is too large to send.': '용량이 너무 커서 보낼 수 없습니다.',
  'The username or password is wrong.': '아이디 또는 비밀번호가 올바르지 않습니다.',
  'That username is taken.': '이미 사용 중인 아이디입니다.',
  'New accounts cannot be made here.': '여기서는 가입할 수 없습니다.',
  'This account is signed in on too many devices.': '로그인할 수 있는 기기 수를 넘었습니다.',
  'You were signed out, because this account signed in on another device.': '다른 기기에서 로그인하여 로그아웃되었습니다.',
  'This account has been banned.': '이용이 정지된 계정입니다.',
  'This link has expired or has been used.': '만료되었거나 이미 사용한 링크입니다.',
  'The last admin cannot be demoted, banned or deleted.': '마지막 관리자는 권한을 낮추거나 정지, 삭제할 수 없습니다.',
  'Somebody else has changed this notice.': '다른 사람이 이 공지를 수정했습니다.',
  'This notice has been deleted. Restore it to make changes.': '삭제된 공지입니다. 수정하려면 먼저 복원해 주세요.',
  'The rules cannot change once a board has scores.': '점수가 등록된 랭킹은 규칙을 바꿀 수 없습니다.',
  'Sorry, there are not enough left.': '아쉽지만 남은 수량이 부족합니다.',
  'Somebody has just taken one of those seats. Pick again.': '방금 다른 분이 선택한 좌석이 있습니다. 다시 골라 주세요.',
  'That is more than one person may have.': '1인당 한도를 넘었습니다.',
  'This has not opened yet.': '아직 시작 전입니다.',
  'This has closed.': '이미 종료되었습니다.',
  'This can be claimed only in the app.': '앱에서만 신청할 수 있습니다.',
  'The hold has run out.': '선점 시간이 지났습니다.',
  'This claim has been cancelled.': '취소된 신청입니다.',
  'This code has already been used.': '이미 사용한 코드입니다.',
  'A username is 2 to 64 letters or digits, and may have . _ @ + -':
    '아이디는 2~64자의 문자와 숫자, 기호(. _ @ + -)로 입력해 주세요.',
  'A password is 8 to 256 characters.': '비밀번호는 8~256자로 입력해 주세요.',
  'The end must be later than the start.': '종료 일시는 시작 일시보다 늦어야 합니다.',
  'Pick at least one scope.': '권한을 하나 이상 선택해 주세요.',
  'Something went wrong: {detail}': '문제가 발생했습니다: {detail}',
  'Your sign-in has expired. Sign in again.': '로그인이 만료되었습니다. 다시 로그인해 주세요.',
  'That was not accepted: {detail}': '요청을 처리하지 못했습니다: {detail}',

  'Signing in needs HTTPS. Over plain HTTP, the browser will not keep you signed in.':
    '로그인하려면 HTTPS로 접속해야 합니다. HTTP에서는 로그인이 유지되지 않습니다.',
  Username: '아이디',
  Password: '비밀번호',
  '8 characters or more.': '8자 이상 입력해 주세요.',

  Close: '닫기',
  'Go back': '돌아가기',

  Coupon: '쿠폰',
  Stock: '한정 수량',
  Seats: '좌석',
  'On hold': '선점 중',
  Granted: '확정',
  Used: '사용 완료',
  Expired: '만료',
  Cancelled: '취소',
  'Coming soon': '오픈 예정',
  Open: '진행 중',
  'Sold out': '매진',
  Closed: '종료',
  Claimed: '소진',
  '{remaining} of {quantity} left': '{quantity}개 중 {remaining}개 남음',
  '{count} per person': '1인당 {count}개',
  'Opens {time}': '{time} 오픈',
  'Until {time}': '{time}까지',
  '{count} {item|items}': '{count}개',

  Pages: '페이지',
  'Previous page': '이전 페이지',
  'Next page': '다음 페이지',

  'Use the light theme': '밝은 화면으로 보기',
  'Use the dark theme': '어두운 화면으로 보기',
  'Skip to the content': '본문 바로가기',

  'All time': '전체 기간',
  Daily: '일간',
  Weekly: '주간',
  Monthly: '월간',
  'Nobody has scored yet.': '아직 등록된 점수가 없습니다.',
  'Another day': '날짜 선택',

  'Try again': '다시 시도',
  Loading: '불러오는 중',

  'Copied.': '복사했습니다.',
  Copy: '복사',

  'Sign in': '로그인',
  'Sign out': '로그아웃',
  'Signed out.': '로그아웃되었습니다.',

  Quantity: '수량',

  Drops: '선착순',

  Notices: '공지사항',
  Leaderboards: '랭킹',
  Menu: '메뉴',

  'No leaderboards yet.': '아직 랭킹이 없습니다.',

  'Staff console': '운영 콘솔',
  'There is no such page.': '페이지를 찾을 수 없습니다.',

  Order: '정렬',
  'No notices here yet.': '아직 공지가 없습니다.',
  Category: '분류',
  All: '전체',
  Pinned: '고정',

  'Top searches': '인기 검색어',

  'Nothing was found. Try fewer or different words.': '검색 결과가 없습니다. 단어를 줄이거나 바꿔 보세요.',
};
